import { createRedlineJudge } from "../../src/watch/redline.ts";
import { redlineText } from "../../src/watch/wording.ts";
import { warn } from "../host.ts";
import type { Post } from "./post.ts";
import type { Sample } from "./sampler.ts";

export function createRedlineDuty(post: Post): (sample: Sample) => Promise<void> {
  const judge = createRedlineJudge();
  return async ({ host, at }) => {
    for (const redline of judge(host, at, post.rules().redline)) {
      const heaviest = await post.sampler.heaviest(redline.resource === "memory" ? "rssMb" : "cpuPercent");
      warn(redlineText(redline, heaviest));
      post.context.audit({ event: "redline", ...redline, percent: Math.round(redline.percent), heaviest });
    }
  };
}
