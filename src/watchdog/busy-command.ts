// poison-pill for a command as a whole: it wants a core, and nothing that it does reaches past it.

import type { Rules } from "../settings/watchdog.ts";
import { sum } from "../util/sum.ts";
import { isHalfIdle } from "./poison-pill.ts";
import type { Interval } from "./progress.ts";
import type { Evidence, Span } from "./rules.ts";
import { evidenceIn, lastSpan } from "./rules.ts";
import type { Measured, Usage } from "./sample.ts";
import { percentOf } from "./sample.ts";

/** A process is one of those that burn the core if it, with its ended children, has this share of the command's time. */
const BURNER_SHARE = 0.1;

const burnedMs = ({ ranMs, childMs }: Usage): number => ranMs + childMs;

/** The next of a command's running totals. `earlier` is the command at the last sample. */
export function totalsOf(
  last: Usage,
  intervals: Interval[],
  earlier: Measured[],
  now: Measured[],
  rule: Rules["poisonPill"],
): Usage {
  const at = now[0]?.usage.at ?? last.at;
  // A child's time moves to its parent when it ends, so only the sum over all of them counts each once.
  const ranMs = Math.max(0, sum(now, ({ usage }) => burnedMs(usage)) - sum(earlier, ({ usage }) => burnedMs(usage)));
  const waitedMs = sum(intervals, ({ before, after }) =>
    isHalfIdle(before, after, rule) ? 0 : Math.max(0, after.wantedMs - before.wantedMs - (after.ranMs - before.ranMs)),
  );
  // Nothing records how long a child that has ended waited for a CPU. If one is always found running, they wanted all of it.
  const isRelay =
    intervals.some(({ before, after }) => after.childMs > before.childMs) &&
    [...earlier, ...now].some(({ usage }) => usage.isRunnable);
  const wantedMs = Math.max(ranMs + waitedMs, isRelay ? at - last.at : 0);
  return {
    ...last,
    at,
    ranMs: last.ranMs + ranMs,
    wantedMs: last.wantedMs + wantedMs,
    rssBytes: sum(now, ({ usage }) => usage.rssBytes),
  };
}

export const noTotals = (at: number): Usage => ({
  at,
  ranMs: 0,
  wantedMs: 0,
  systemMs: 0,
  childMs: 0,
  naps: 0,
  threads: 0,
  rssBytes: 0,
});

/** `history` holds the command's totals since its last progress. */
export function busyCommand(history: Usage[], rule: Rules["poisonPill"]): Evidence | undefined {
  const span = lastSpan(history, rule.seconds);
  const evidence = span && evidenceIn(span);
  return evidence && evidence.wantedPercent > rule.cpuPercent ? { ...evidence, isOfCommand: true } : undefined;
}

/** `span` is the process's own, over the same time. */
export const isBurner = ({ first, last, ms }: Span, command: Evidence): boolean =>
  percentOf(burnedMs(last) - burnedMs(first), ms) > BURNER_SHARE * command.cpuPercent;
