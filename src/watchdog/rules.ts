import type { RunawayRule } from "../events/kinds/host.ts";
import { type AgentProcess, type Gauge, MB, percentOf, type Usage } from "./sample.ts";

/** The measurements on which a rule flagged a process. */
export interface Evidence {
  readings: Usage[];
  first: Usage;
  last: Usage;
  seconds: number;
  /** The share of one core that it got, and the share for which it was running or waiting to run. */
  cpuPercent: number;
  demandPercent: number;
  growthMb: number;
  /** The system hides a counter that a kill would need, as macOS does with I/O. */
  isIncomplete?: boolean;
  /** The figures are the whole command's, whose processes do I/O only with each other or /dev/null. */
  isCommandWide?: boolean;
  /** It does I/O, but a killed command left it behind, so nobody may be waiting for the result. */
  isLeftover?: boolean;
}

export interface Finding {
  rule: RunawayRule;
  process: AgentProcess;
  evidence: Evidence;
  /** How long it has broken the rule without a pause, and the CPU time that it got meanwhile. */
  seconds: number;
  cpuSeconds: number;
  /** It is a spinner that can't be healthy work. */
  isWaste?: boolean;
  danger?: Danger;
}

export interface Danger {
  gauge: Gauge;
  /** What the command took of it within the finding's `seconds`. */
  taken: number;
  takesCommand: boolean;
  /** Most of its processes are heavy work, as in a wide build. */
  isBuild?: boolean;
}

export function evidenceIn(readings: Usage[], first: Usage, last: Usage): Evidence {
  const ms = last.at - first.at;
  const cpuPercent = percentOf(last.cpuMs - first.cpuMs, ms);
  const demandPercent = percentOf(last.demandMs - first.demandMs, ms);
  const growthMb = (last.rssBytes - first.rssBytes) / MB;
  return { readings, first, last, seconds: ms / 1000, cpuPercent, demandPercent, growthMb };
}

/** Sums up the fewest latest readings that cover `seconds`. Returns nothing if the history is shorter. */
export function lastWindow(history: Usage[], seconds: number): Evidence | undefined {
  const last = history.at(-1);
  const from = history.findLastIndex(({ at }) => last && last.at - at >= seconds * 1000);
  return last && history[from] && evidenceIn(history.slice(from), history[from], last);
}
