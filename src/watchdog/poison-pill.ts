import type { Rules } from "../settings/watchdog.ts";
import { didIo } from "./progress.ts";
import { type Evidence, evidenceIn, lastWindow } from "./rules.ts";
import { type AgentProcess, percentOf, type Usage } from "./sample.ts";

/** On a busy host even a half-idle process is nearly always runnable. Unlike a spinner, it often goes to sleep. */
export function sleepsOften(before: Usage, after: Usage, rule: Rules["poisonPill"]): boolean {
  const ms = after.at - before.at;
  const isStarved = percentOf(after.cpuMs - before.cpuMs, ms) <= rule.cpuPercent;
  return isStarved && after.sleeps - before.sleeps > (rule.napsPerSecond * ms) / 1000;
}

/** Finds a process that demanded a full core and did no I/O. `outputAt` is when its command last produced output. */
export function poisonPill(
  process: AgentProcess,
  history: Usage[],
  outputAt: number,
  rule: Rules["poisonPill"],
): Evidence | undefined {
  const window = lastWindow(history, rule.seconds);
  if (!window) return undefined;
  const { first, last } = window;
  const evidence = evidenceIn(window);
  if (evidence.demandPercent <= rule.cpuPercent || sleepsOften(first, last, rule)) return undefined;
  return didIo(process, window, outputAt > first.at) ? undefined : { ...evidence, isIncomplete: !first.io || !last.io };
}
