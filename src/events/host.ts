// The events of the host. A command line in one is redacted.

/** The host is about to run out of something. */
export type DangerRule = "out-of-memory" | "disk-full" | "process-limit";
export type RunawayRule = "poison-pill" | "memory-leak" | DangerRule;
export type IncidentRule = RunawayRule | "crash-loop";

/** Why a process that breaks a rule is only reported. */
export type Reprieve = "asked" | "gateway" | "heavy-work" | "setting" | "no-evidence" | "mistake";

export interface Redline {
  resource: "cpu" | "memory" | "disk";
  percent: number;
  /** For a disk: a folder on the volume. */
  folder?: string;
}

/** A process of any owner, as the redline names it. */
export interface Consumer {
  pid: number;
  name: string;
  cpuPercent: number;
  rssMb: number;
}

export interface RunawayEvent {
  event: "runaway";
  rule: RunawayRule;
  /** `observed`: it would have been killed. `reported`: it has a `reprieve`. `survived`: some of its tree outlived KILL. */
  outcome: "contained" | "killed" | "survived" | "observed" | "reported";
  /** With `observed`, where it would only have been contained. */
  action?: "contain";
  reprieve?: Reprieve;
  program: string;
  processId: number;
  /** How long it had broken the rule. */
  seconds: number;
  /** The share of one core that it got, and that it wanted. */
  cpuPercent: number;
  cpuWantedPercent?: number;
  rssMb: number;
  growthMb: number;
  /** For a danger: what the host had left, in MB or in processes. */
  free?: number;
  /** How many were signalled. */
  processes?: number;
  /** The command that started it, and for a kill the file that gets its output when it ends. */
  command?: string;
  log?: string;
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

export type Crash = "uncaught_exception" | "unhandled_rejection";

export interface FatalEvent {
  event: "fatal";
  reason: Crash | "cli_failure" | "gateway_failure" | "gateway_killed" | "crash_loop";
  processId: number;
}

export type HostEvent = RunawayEvent | RedlineEvent | CrashLoopEvent | FatalEvent;
