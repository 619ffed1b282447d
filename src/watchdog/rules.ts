import type { Usage } from "./sample.ts";

/** What a rule saw of a process. */
export interface Evidence {
  readings: Usage[];
  seconds: number;
  /** Share of one core that it wanted. */
  cpuPercent: number;
  growthMb: number;
  /** Set when the system hides something that a kill would need. */
  isPartial?: boolean;
}

export interface Span {
  readings: Usage[];
  first: Usage;
  last: Usage;
  ms: number;
}

/** The shortest run of the latest readings that covers `seconds`, if there are enough. */
export function lastSpan(history: Usage[], seconds: number): Span | undefined {
  const last = history.at(-1);
  if (!last) return undefined;
  const from = history.findLastIndex(({ at }) => last.at - at >= seconds * 1000);
  const first = history[from];
  return first && { readings: history.slice(from), first, last, ms: last.at - first.at };
}
