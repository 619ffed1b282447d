// How near the host is to running out of something, and so how soon to look again.
import type { DangerRule, RunawayRule } from "../events/kinds/host.ts";
import type { Rules } from "../settings/watchdog.ts";
import { type Gauge, MB } from "./sample.ts";

/** From one look to the next and through the stop that may follow. A longer view would kill loads that level off in time. */
const AHEAD_MS = 250;
/** As in earlyoom. */
const SHORTEST_WAIT_MS = 100;
/** The fastest that one runaway takes each thing in a millisecond, unless it is seen to be faster. */
const WORST_RATES: Record<DangerRule, number> = { "out-of-memory": 2 * MB, "disk-full": MB / 2, "process-limit": 0.2 };

export const gaugeKey = ({ rule, device }: Gauge): string => `${rule} ${device}`;

export const settingsOf = (rule: RunawayRule, rules: Rules) =>
  ({
    "poison-pill": rules.poisonPill,
    "memory-leak": rules.memoryLeak,
    "out-of-memory": rules.outOfMemory,
    "disk-full": rules.diskFull,
    "process-limit": rules.processLimit,
  })[rule];

function reserveOf({ rule, total }: Gauge, rules: Rules): number {
  if (rule === "process-limit") return (total * rules.processLimit.freePercent) / 100;
  const { freePercent, freeMb } = rule === "disk-full" ? rules.diskFull : rules.outOfMemory;
  return Math.min((total * freePercent) / 100, freeMb * MB);
}

/** Makes a function that takes each reading of the gauges, and gives those that are in or about to enter their reserve. */
export function trackMargins(): (gauges: Gauge[], at: number, rules: Rules) => { short: Gauge[]; waitMs: number } {
  const earlier = new Map<string, { free: number; at: number }>();
  return (gauges, at, rules) => {
    const margins = gauges.map((gauge) => {
      const before = earlier.get(gaugeKey(gauge));
      const rate = before ? Math.max(0, (before.free - gauge.free) / Math.max(SHORTEST_WAIT_MS, at - before.at)) : 0;
      earlier.set(gaugeKey(gauge), { free: gauge.free, at });
      const margin = gauge.free - reserveOf(gauge, rules);
      // A build starts its processes in one burst, which says nothing of the next moment.
      const ahead = gauge.rule === "process-limit" ? 0 : rate * AHEAD_MS;
      return { gauge, isShort: margin < ahead, waitMs: margin / Math.max(WORST_RATES[gauge.rule], 2 * rate) };
    });
    const waitMs = Math.max(SHORTEST_WAIT_MS, Math.min(...margins.map((each) => each.waitMs)));
    return { short: margins.flatMap(({ gauge, isShort }) => (isShort ? gauge : [])), waitMs };
  };
}
