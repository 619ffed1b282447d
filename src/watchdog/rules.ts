import type { RunawayRule } from "../events/kinds/host.ts";
import { type AgentProcess, type Gauge, MB, percentOf, type Usage } from "./sample.ts";

/** The measurements on which a rule flagged a process. */
export interface Evidence {
  readings: Usage[];
  seconds: number;
  /** The share of one core that it got, and the share for which it was running or waiting to run. */
  cpuPercent: number;
  demandPercent: number;
  growthMb: number;
  /** The system hides a counter that a kill would need, as macOS does with I/O. */
  isIncomplete?: boolean;
  /** The figures are the whole command's, whose processes do I/O only with each other or /dev/null. */
  isCommandWide?: boolean;
}

/** Why a spinner can't be healthy work. */
export type Waste = "shell" | "copy-to-null" | "abandoned";

export interface Finding {
  rule: RunawayRule;
  process: AgentProcess;
  evidence: Evidence;
  /** How long it has broken the rule without a pause, and the CPU time that it got meanwhile. */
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

export interface TimeWindow {
  readings: Usage[];
  first: Usage;
  last: Usage;
  ms: number;
}

/** The fewest latest readings that cover `seconds`, or nothing if the history is shorter. */
export function lastWindow(history: Usage[], seconds: number): TimeWindow | undefined {
  const last = history.at(-1);
  if (!last) return undefined;
  const from = history.findLastIndex(({ at }) => last.at - at >= seconds * 1000);
  const first = history[from];
  return first && { readings: history.slice(from), first, last, ms: last.at - first.at };
}

export const evidenceIn = ({ readings, first, last, ms }: TimeWindow): Evidence => ({
  readings,
  seconds: ms / 1000,
  cpuPercent: percentOf(last.cpuMs - first.cpuMs, ms),
  demandPercent: percentOf(last.demandMs - first.demandMs, ms),
  growthMb: (last.rssBytes - first.rssBytes) / MB,
});
