// How near the host is to running out of memory, disk space or processes, and so how soon to check again.
import type { DangerRule } from "../events/kinds/host.ts";
import type { Rules } from "../settings/watchdog.ts";
import { type Gauge, MB } from "./sample.ts";

/** A gauge is low below this many times its reserve, or this long before it would reach the reserve. */
const LOW = { reserves: 3, ms: 5000 };
/** The shortest waits between two checks: while a gauge holds still (as in earlyoom), and while it falls. */
const SHORTEST_WAIT_MS = { still: 100, falling: 10 };
/** The rate of a fall is remembered with this half-life, so that a pause doesn't slow the checks down. */
const HALF_LIFE_MS = 1000;
/** The most that one runaway is assumed to take in a millisecond, until it is seen to be faster. */
const WORST_RATES: Record<DangerRule, number> = { "out-of-memory": 2 * MB, "disk-full": MB / 2, "process-limit": 0.2 };

export const gaugeKey = ({ rule, device }: Gauge): string => `${rule} ${device}`;

/** What is free of `gauge` in another reading of the gauges. */
export const freeIn = (gauges: Gauge[], gauge: Gauge): number =>
  (gauges.find((each) => gaugeKey(each) === gaugeKey(gauge)) ?? gauge).free;

export function reserveOf({ rule, total }: Gauge, rules: Rules): number {
  if (rule === "process-limit") return (total * rules.processLimit.freePercent) / 100;
  const { freePercent, freeMb } = rule === "disk-full" ? rules.diskFull : rules.outOfMemory;
  return Math.min((total * freePercent) / 100, freeMb * MB);
}

/** Makes a function that takes each reading of a gauge, and says whether it is low and when to read it again. */
export function trackMargins(): (gauge: Gauge, at: number, rules: Rules) => { isLow: boolean; waitMs: number } {
  const earlier = new Map<string, { free: number; at: number; rate: number }>();
  const { still, falling } = SHORTEST_WAIT_MS;
  return (gauge, at, rules) => {
    const { free, rule } = gauge;
    const before = earlier.get(gaugeKey(gauge)) ?? { free, at, rate: 0 };
    const ms = at - before.at;
    const rate = Math.max((before.free - free) / Math.max(still, ms), before.rate * 0.5 ** (ms / HALF_LIFE_MS));
    earlier.set(gaugeKey(gauge), { free, at, rate });
    const reserve = reserveOf(gauge, rules);
    const margin = free - reserve;
    const halfwayMs = rate > 0 && free > 0 ? (margin > 0 ? margin : free / 4) / (2 * rate) : Number.POSITIVE_INFINITY;
    const waitMs = Math.min(Math.max(still, margin / WORST_RATES[rule]), Math.max(falling, halfwayMs));
    return { isLow: free < LOW.reserves * reserve || margin < rate * LOW.ms, waitMs };
  };
}
