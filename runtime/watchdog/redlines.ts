import { trackRedlines } from "../../src/watchdog/redline.ts";
import { redlineText } from "../../src/watchdog/wording.ts";
import { warn } from "../context/faults.ts";
import type { Sample } from "./sampler.ts";
import type { Watchdog } from "./watchdog.ts";

export function watchRedlines(watchdog: Watchdog): (sample: Sample) => Promise<void> {
  const begun = trackRedlines();
  return async ({ host, at }) => {
    for (const redline of begun(host, at, watchdog.rules().redline)) {
      const heaviest = await watchdog.sampler.heaviest(redline.resource === "memory" ? "rssMb" : "cpuPercent");
      warn(redlineText(redline, heaviest));
      watchdog.context.audit({ event: "redline", ...redline, percent: Math.round(redline.percent), heaviest });
    }
  };
}
