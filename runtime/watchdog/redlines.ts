// Warnings about the host as a whole. Each names the heaviest processes, whoever owns them.
import { setTimeout as sleep } from "node:timers/promises";
import { type Consumer, shortage } from "../../src/events/kinds/host.ts";
import { printable } from "../../src/util/printable.ts";
import { gaugeKey } from "../../src/watchdog/margins.ts";
import { trackRedlines } from "../../src/watchdog/redline.ts";
import { type Gauge, MB, percentOf, type Sample } from "../../src/watchdog/sample.ts";
import { redlineText } from "../../src/watchdog/wording.ts";
import { warn } from "../context/faults.ts";
import type { Watchdog } from "./watchdog.ts";

/** Long enough for a busy process to gather some of the kernel's 10 ms ticks. */
const MEASURE_MS = 300;
const HEAVIEST = 5;
const SHORTAGE_EVERY_MS = 600_000;
const RANKED_BY = { cpu: "cpuPercent", memory: "rssMb", disk: "writtenMbPerSecond", processes: "threads" } as const;
const RESOURCES = { "out-of-memory": "memory", "disk-full": "disk", "process-limit": "processes" } as const;

async function heaviestOf({ system }: Watchdog, resource: keyof typeof RANKED_BY, except: number[] = []) {
  const [began, earlier] = [performance.now(), new Map(system.usageOfAll().map((each) => [each.pid, each]))];
  await sleep(MEASURE_MS);
  const ms = performance.now() - began;
  const consumers = system.usageOfAll().map(({ pid, name, cpuMs, rssBytes, threads, writtenBytes = 0 }): Consumer => {
    const cpuPercent = Math.round(percentOf(cpuMs - (earlier.get(pid)?.cpuMs ?? 0), ms));
    const writtenMbPerSecond =
      Math.round((1e4 * (writtenBytes - (earlier.get(pid)?.writtenBytes ?? 0))) / ms / MB) / 10;
    return { pid, name, cpuPercent, rssMb: Math.round(rssBytes / MB), threads, writtenMbPerSecond };
  });
  const weightOf = (consumer: Consumer): number => consumer[RANKED_BY[resource]] ?? 0;
  const others = consumers.filter(({ pid }) => !except.includes(pid));
  return others.sort((a, b) => weightOf(b) - weightOf(a) || b.rssMb - a.rssMb).slice(0, HEAVIEST);
}

export function watchRedlines(watchdog: Watchdog): (sample: Sample) => Promise<void> {
  const newlyCrossed = trackRedlines();
  return async ({ host, at }) => {
    for (const redline of newlyCrossed(host, at, watchdog.rules().redline)) {
      const heaviest = await heaviestOf(watchdog, redline.resource);
      warn(redlineText(redline, heaviest));
      watchdog.context.audit({ event: "redline", ...redline, percent: Math.round(redline.percent), heaviest });
    }
  };
}

/** Makes the function that reports a gauge which has reached its reserve through no fault of the agent's. */
export function watchShortages(watchdog: Watchdog): (gauge: Gauge) => void {
  const reportedAt = new Map<string, number>();
  return (gauge) => {
    if (performance.now() - (reportedAt.get(gaugeKey(gauge)) ?? -SHORTAGE_EVERY_MS) < SHORTAGE_EVERY_MS) return;
    reportedAt.set(gaugeKey(gauge), performance.now());
    const [resource, outcome] = [RESOURCES[gauge.rule], watchdog.mode() === "on" ? "reported" : "observed"] as const;
    const [free, agents] = [Math.round(gauge.free / (resource === "processes" ? 1 : MB)), watchdog.sampler.processes()];
    heaviestOf(watchdog, resource, [process.pid, ...agents.map(({ pid }) => pid)])
      .then((heaviest) => {
        const event = { event: "shortage", outcome, resource, free, folder: gauge.folder, heaviest } as const;
        warn(printable(`shortage: ${shortage.sentence(event)}`));
        watchdog.context.audit(event);
      })
      .catch((error) => watchdog.fault("the danger rules", error));
  };
}
