// Watches the host's margins between samples, and finds the cause when one is about to run out.

import { setTimeout as sleep } from "node:timers/promises";
import { BASELINE_MS, causeOf, type Snapshot } from "../../src/watchdog/cause.ts";
import { gaugeKey, trackMargins } from "../../src/watchdog/margins.ts";
import type { Gauge } from "../../src/watchdog/sample.ts";
import type { Actions } from "./actions.ts";
import type { Sample } from "./sampler.ts";
import type { Watchdog } from "./watchdog.ts";

/** Growth is told from a sawtooth by the peaks within this time. */
const KEPT_MS = 30_000;
/** While a shortage has no cause among the agent's commands, they are looked at again once this share of the rest has gone. */
const LOOK_AGAIN_SHARE = 0.05;
/** The kernel takes a moment to count what a kill has freed. */
const SETTLE_MS = 300;

export interface Dangers {
  /** Takes each regular sample. */
  note(sample: Sample): void;
  /** Reads the gauges, acts if it must, and returns how soon to do so again. */
  glance(): number;
}

export function watchDangers(watchdog: Watchdog, actions: Actions): Dangers {
  const margins = trackMargins();
  let earlier: Snapshot[] = [];
  /** For each gauge that is short: what was left at the last look. */
  let lookedAt = new Map<string, number>();
  const killing = new Set<string>();
  let struck = new Set<string>();

  async function look(gauge: Gauge): Promise<void> {
    const key = gaugeKey(gauge);
    lookedAt.set(key, gauge.free);
    const sample = watchdog.sampler.sample();
    const now = sample.gauges.find((each) => gaugeKey(each) === key) ?? gauge;
    const finding = causeOf(now, sample, earlier, struck);
    if (!finding) return;
    killing.add(key);
    const [killed] = await actions.take([finding], sample);
    if (killed?.rule === "disk-full") struck.add(killed.process.commandId);
    else if (killed) await sleep(SETTLE_MS);
    // What the dead took must not be held against the living.
    if (killed) earlier = [watchdog.sampler.sample()];
  }

  return {
    note(sample) {
      struck = new Set(sample.commands.flatMap(({ id }) => (struck.has(id) ? id : [])));
      if (sample.at - (earlier.at(-1)?.at ?? Number.NEGATIVE_INFINITY) < BASELINE_MS / 2) return;
      earlier = [...earlier.filter(({ at }) => sample.at - at < KEPT_MS), sample];
    },
    glance() {
      const { short, waitMs } = margins(watchdog.sampler.gauges(), performance.now(), watchdog.rules());
      // What is freed meanwhile may be taken again.
      lookedAt = new Map(
        short.flatMap((gauge) => {
          const free = lookedAt.get(gaugeKey(gauge));
          return free === undefined ? [] : [[gaugeKey(gauge), Math.max(free, gauge.free)]];
        }),
      );
      for (const gauge of short) {
        const key = gaugeKey(gauge);
        if (killing.has(key) || gauge.free >= (1 - LOOK_AGAIN_SHARE) * (lookedAt.get(key) ?? Number.POSITIVE_INFINITY))
          continue;
        look(gauge)
          .catch((error) => watchdog.fault("the danger rules", error))
          .finally(() => killing.delete(key));
      }
      return waitMs;
    },
  };
}
