import type { RunawayRule } from "../events/host.ts";
import type { AgentProcess, Gauge, Usage } from "./sample.ts";
import { MB, percentOf } from "./sample.ts";

/** What a rule saw of a process. */
export interface Evidence {
  readings: Usage[];
  seconds: number;
  /** The share of one core that it got, and that it wanted. */
  cpuPercent: number;
  wantedPercent: number;
  growthMb: number;
  /** Set when the system hides something that a kill would need. */
  isPartial?: boolean;
  /** The figures are those of its whole command, which moves data but gets nowhere. */
  isOfCommand?: boolean;
}

/** Why a spinner can't be healthy work. */
export type Waste = "shell" | "pump" | "abandoned";

export interface Finding {
  rule: RunawayRule;
  process: AgentProcess;
  evidence: Evidence;
  /** How long it has broken the rule without a break, and the CPU time that it got meanwhile. */
  seconds: number;
  cpuSeconds: number;
  waste?: Waste;
  danger?: Danger;
}

export interface Danger {
  gauge: Gauge;
  /** What the command took of it within the evidence's time. */
  taken: number;
  takesCommand: boolean;
  /** Most of its processes are heavy work, as in a wide build. */
  isBuild?: boolean;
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

export const evidenceIn = ({ readings, first, last, ms }: Span): Evidence => ({
  readings,
  seconds: ms / 1000,
  cpuPercent: percentOf(last.ranMs - first.ranMs, ms),
  wantedPercent: percentOf(last.wantedMs - first.wantedMs, ms),
  growthMb: (last.rssBytes - first.rssBytes) / MB,
});
