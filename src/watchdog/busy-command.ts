// The poison-pill rule for a whole command: together its processes use a core, and none does I/O outside the command.

import type { Rules } from "../settings/watchdog.ts";
import { sum } from "../util/sum.ts";
import { sleepsOften } from "./poison-pill.ts";
import type { Interval } from "./progress.ts";
import { type Evidence, evidenceIn, lastWindow, type TimeWindow } from "./rules.ts";
import { type ProcessSample, percentOf, type Usage } from "./sample.ts";

/** A process is blamed if it, with its exited children, used more than this share of the command's CPU time. */
const MAIN_CONSUMER_SHARE = 0.1;

const totalCpuMs = ({ cpuMs, childCpuMs }: Usage): number => cpuMs + childCpuMs;

/** Adds one sample to a command's running totals. `earlier` and `now` are its processes at the last two samples. */
export function totalsOf(
  last: Usage,
  intervals: Interval[],
  earlier: ProcessSample[],
  now: ProcessSample[],
  rule: Rules["poisonPill"],
): Usage {
  const at = now[0]?.usage.at ?? last.at;
  // A child's CPU time moves to its parent when it exits (cutime in proc_pid_stat(5)), so only the sum counts it once.
  const cpuMs = Math.max(
    0,
    sum(now, ({ usage }) => totalCpuMs(usage)) - sum(earlier, ({ usage }) => totalCpuMs(usage)),
  );
  const waitedMs = sum(intervals, ({ before, after }) =>
    sleepsOften(before, after, rule) ? 0 : Math.max(0, after.demandMs - before.demandMs - (after.cpuMs - before.cpuMs)),
  );
  // An exited child's wait for a CPU is recorded nowhere. If some process is always runnable, assume a full core.
  const keepsForking =
    intervals.some(({ before, after }) => after.childCpuMs > before.childCpuMs) &&
    [...earlier, ...now].some(({ usage }) => usage.isRunnable);
  const demandMs = Math.max(cpuMs + waitedMs, keepsForking ? at - last.at : 0);
  return {
    ...last,
    at,
    cpuMs: last.cpuMs + cpuMs,
    demandMs: last.demandMs + demandMs,
    rssBytes: sum(now, ({ usage }) => usage.rssBytes),
  };
}

export const noTotals = (at: number): Usage => ({
  at,
  cpuMs: 0,
  demandMs: 0,
  systemMs: 0,
  childCpuMs: 0,
  sleeps: 0,
  threads: 0,
  rssBytes: 0,
});

/** `history` holds the command's totals since its last progress. */
export function busyCommand(history: Usage[], rule: Rules["poisonPill"]): Evidence | undefined {
  const window = lastWindow(history, rule.seconds);
  const evidence = window && evidenceIn(window);
  return evidence && evidence.demandPercent > rule.cpuPercent ? { ...evidence, isCommandWide: true } : undefined;
}

/** Whether a process used a real part of its command's CPU time. `window` covers the same time as `command`. */
export const isMainConsumer = ({ first, last, ms }: TimeWindow, command: Evidence): boolean =>
  percentOf(totalCpuMs(last) - totalCpuMs(first), ms) > MAIN_CONSUMER_SHARE * command.cpuPercent;
