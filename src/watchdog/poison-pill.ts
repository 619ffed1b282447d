import type { Rules } from "../settings/watchdog.ts";
import { didIo } from "./progress.ts";
import type { Evidence } from "./rules.ts";
import { evidenceIn, lastSpan } from "./rules.ts";
import type { AgentProcess, Usage } from "./sample.ts";
import { percentOf } from "./sample.ts";

/** On a crowded host even a half-idle process spends most of its time in the queue. Only its naps give it away. */
export function isHalfIdle(before: Usage, after: Usage, rule: Rules["poisonPill"]): boolean {
  const ms = after.at - before.at;
  const isStarved = percentOf(after.ranMs - before.ranMs, ms) <= rule.cpuPercent;
  return isStarved && after.naps - before.naps > (rule.napsPerSecond * ms) / 1000;
}

/** A process that has wanted a whole core, and moved no data, for the rule's time. Its command last put something out at `outputAt`. */
export function poisonPill(
  process: AgentProcess,
  history: Usage[],
  outputAt: number,
  rule: Rules["poisonPill"],
): Evidence | undefined {
  const span = lastSpan(history, rule.seconds);
  if (!span) return undefined;
  const { first, last } = span;
  const evidence = evidenceIn(span);
  if (evidence.wantedPercent <= rule.cpuPercent || isHalfIdle(first, last, rule)) return undefined;
  return didIo(process, span, outputAt > first.at) ? undefined : { ...evidence, isPartial: !first.io || !last.io };
}
