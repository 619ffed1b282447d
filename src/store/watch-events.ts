// The audit log's entries about the host. They name a program, never its command line.
import type { Redline } from "../watchdog/redline.ts";
import type { RunawayRule } from "../watchdog/rules.ts";
import type { Reprieve } from "../watchdog/runaways.ts";
import type { Consumer } from "../watchdog/sample.ts";

export interface RunawayEvent {
  event: "runaway";
  rule: RunawayRule;
  /** `observed`: it would have been killed. `reported`: it has a `reprieve`. `survived`: some of its tree outlived KILL. */
  outcome: "killed" | "survived" | "observed" | "reported";
  reprieve?: Reprieve;
  program: string;
  processId: number;
  /** How long it had broken the rule. */
  seconds: number;
  cpuPercent: number;
  rssMb: number;
  growthMb: number;
  /** How many were signalled. */
  processes?: number;
  /** The file. Missing past the limit for the hour. */
  incident?: string;
}

export interface RedlineEvent extends Redline {
  event: "redline";
  heaviest: Consumer[];
}

export interface CrashLoopEvent {
  event: "crash-loop";
  /** `observed`: it would have had an incident. `reported`: the rule is set to report. */
  outcome: "incident" | "observed" | "reported";
  restarts: number;
  seconds: number;
  incident?: string;
}

export interface FatalEvent {
  event: "fatal";
  reason:
    | "uncaught_exception"
    | "unhandled_rejection"
    | "cli_failure"
    | "gateway_failure"
    | "gateway_killed"
    | "crash_loop";
  processId: number;
}

export type WatchEvent = RunawayEvent | RedlineEvent | CrashLoopEvent | FatalEvent;
