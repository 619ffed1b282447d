// The events of the host: runaway commands, scarce resources and crashes of the gateway.
import { count } from "../../util/printable.ts";
import { type EventDescriptor, shortName, wordsFor } from "../descriptor.ts";

const title = "The host";

/** The rules for a host that is about to run out of something. */
export type DangerRule = "out-of-memory" | "disk-full" | "process-limit";
export type RunawayRule = "poison-pill" | "memory-leak" | DangerRule;
export type IncidentRule = RunawayRule | "crash-loop";

const OFFENCES: Record<RunawayRule, (event: RunawayEvent) => string> = {
  "poison-pill": ({ seconds, cpuPercent }) => `spun for ${seconds} s at ${cpuPercent}% CPU`,
  "memory-leak": ({ growthMb }) => `grew steadily by ${growthMb} MB`,
  "out-of-memory": () => "was about to use up the memory",
  "disk-full": () => "was about to fill the disk",
  "process-limit": () => "was about to use up the limit on processes",
};

const OUTCOMES = {
  contained: "Lowered the priority of",
  killed: "Killed",
  survived: "Could not kill all of",
  reported: "Spared",
  observed: "Would have killed",
};

/** Why a process that broke a rule was only reported. */
const REPRIEVES = {
  asked: "it asked to be spared",
  gateway: "it runs a gateway",
  "heavy-work": "it looks like heavy work",
  setting: "the rule is set to report",
  "no-evidence": "this system shows too little for a kill",
  mistake: "the settings file has a mistake",
};
export type Reprieve = keyof typeof REPRIEVES;

/** A process of the agent's broke a rule of the watchdog. */
export interface RunawayEvent {
  event: "runaway";
  rule: RunawayRule;
  outcome: keyof typeof OUTCOMES;
  /** With `observed`, where it would only have been contained. */
  action?: "contain";
  /** With `reported`. */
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
  /** For a `DangerRule`: what the host had left, in MB or in processes. */
  free?: number;
  /** How many processes were signalled. */
  processes?: number;
  /** The command that started it, and for a kill the file that gets its output when it ends. */
  command?: string;
  log?: string;
  /** The incident's file. There is none past the hourly limit on incidents. */
  incident?: string;
}

export const runaway: EventDescriptor<RunawayEvent> = {
  sentence(event) {
    const { outcome, action, program, processId, rule, reprieve = "setting" } = event;
    const wouldContain = outcome === "observed" && action === "contain";
    const verb = wouldContain ? "Would have lowered the priority of" : wordsFor(outcome, OUTCOMES);
    const reason = outcome === "reported" ? `: ${wordsFor(reprieve, REPRIEVES)}` : "";
    return `${verb} ${shortName(program)} (PID ${processId}), which ${wordsFor(rule, OFFENCES)(event)}${reason}`;
  },
  tellsOwner: ({ outcome }) => outcome === "killed" || outcome === "survived",
  counters: [
    {
      name: "runaways_total",
      help: "Commands that broke a rule of the watchdog.",
      labels: { rule: Object.keys(OFFENCES), outcome: Object.keys(OUTCOMES) },
    },
  ],
  tables: {
    kills: { title, isSplitByMode: true, label: ["killed: ", "would kill: "] },
    contained: { title, isSplitByMode: true, label: ["contained: ", "would contain: "] },
    spared: { title, label: ["reported, not killed: "] },
  },
  total({ outcome, action, rule: row }) {
    if (outcome === "reported") return { table: "spared", row };
    const table = outcome === "contained" || action === "contain" ? "contained" : "kills";
    return { table, row, summary: table };
  },
  passingSetting({ outcome, rule }) {
    const section = rule.replace(/-(.)/g, (_, letter) => letter.toUpperCase());
    return outcome === "reported" ? undefined : { watchdog: { [section]: { action: "report" } } };
  },
  excerpt: { field: "log", title: "The end of its output" },
};

const RESOURCES = ["cpu", "memory", "disk"] as const;

/** The host's use of a resource has come close to its limit. */
export interface Redline {
  resource: (typeof RESOURCES)[number];
  percent: number;
  /** For a disk: a folder on the volume. */
  folder?: string;
}

/** One of the processes that use the most, whoever owns it. */
export interface Consumer {
  pid: number;
  name: string;
  cpuPercent: number;
  rssMb: number;
}

export const redline: EventDescriptor<Redline & { event: "redline"; heaviest: Consumer[] }> = {
  sentence: ({ resource, percent }) => `The host's ${resource === "cpu" ? "CPU" : resource} use reached ${percent}%`,
  counters: [
    { name: "redlines_total", help: "Times that the host came close to a limit.", labels: { resource: RESOURCES } },
  ],
  tables: { redlines: { title, label: ["redline: "] } },
  total: ({ resource }) => ({ table: "redlines", row: resource }),
};

export interface CrashLoopEvent {
  event: "crash-loop";
  /** `observed`: it would have had an incident. `reported`: the rule is set to report. */
  outcome: "incident" | "observed" | "reported";
  restarts: number;
  seconds: number;
  incident?: string;
}

export const crashLoop: EventDescriptor<CrashLoopEvent> = {
  sentence: ({ restarts, seconds }) =>
    `The gateway started again after a crash ${count(restarts, "time")} within ${seconds} s`,
  tellsOwner: ({ outcome }) => outcome !== "observed",
  counters: [{ name: "crash_loops_total", help: "Crash loops of the gateway." }],
  tables: { crashLoops: { title, isSplitByMode: true, isSingleCount: true, label: ["crash loop", "crash loop"] } },
  total: () => ({ table: "crashLoops" }),
};

const FATAL_REASONS = {
  uncaught_exception: "died of an uncaught exception",
  unhandled_rejection: "died of an unhandled rejection",
  cli_failure: "failed in a command",
  gateway_failure: "exited with an error",
  gateway_killed: "was killed outright",
  crash_loop: "keeps crashing",
};
export type Crash = "uncaught_exception" | "unhandled_rejection";

/** A process of OpenClaw ended badly. */
export interface FatalEvent {
  event: "fatal";
  reason: keyof typeof FATAL_REASONS;
  processId: number;
}

export const fatal: EventDescriptor<FatalEvent> = {
  sentence: ({ processId, reason }) => `OpenClaw (PID ${processId}) ${wordsFor(reason, FATAL_REASONS)}`,
  counters: [
    {
      name: "fatal_errors_total",
      help: "OpenClaw processes that ended badly.",
      labels: { reason: Object.keys(FATAL_REASONS) },
    },
  ],
  tables: { fatalErrors: { title, label: ["fatal error: "] } },
  total: ({ reason }) => ({ table: "fatalErrors", row: reason }),
};
