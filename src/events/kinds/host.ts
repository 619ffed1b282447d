// The events of the host: runaway commands, scarce resources and crashes of the gateway.
import { count, duration } from "../../util/printable.ts";
import { type EventDescriptor, shortName, wordsFor } from "../descriptor.ts";

const title = "The host";

/** The rules for a host that is about to run out of something. */
export type DangerRule = "out-of-memory" | "disk-full" | "process-limit";
export type RunawayRule = "poison-pill" | "memory-leak" | DangerRule;
export type IncidentRule = RunawayRule | "crash-loop";

const OFFENCES: Record<RunawayRule, (event: RunawayEvent) => string> = {
  "poison-pill": ({ seconds, cpuPercent, isLeftover }) =>
    isLeftover ? "stayed busy after its command was killed" : `spun for ${seconds} s at ${cpuPercent}% CPU`,
  "memory-leak": ({ growthMb }) => `grew steadily by ${growthMb} MB`,
  "out-of-memory": () => "was about to use up the memory",
  "disk-full": () => "was about to fill the disk",
  "process-limit": () => "was about to use up the limit on processes",
};

const OUTCOMES = {
  contained: "Lowered the priority of",
  warned: "There is still no progress from",
  killed: "Killed",
  survived: "Could not kill all of",
  reported: "Spared",
  observed: "Would have killed",
};

/** Why a process that broke a rule was only reported. */
const REPRIEVES = {
  asked: "it asked to be spared",
  allowed: "the owner has allowed it",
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
  /** `warned`: it stays contained, and the owner is told. */
  outcome: keyof typeof OUTCOMES;
  /** With `warned`: the CPU time without progress after which it will be killed. */
  killAfterSeconds?: number;
  /** With `observed`, where it would only have been contained. */
  action?: "contain";
  /** With `reported`. */
  reprieve?: Reprieve;
  program: string;
  processId: number;
  /** These two let `allow` find the job. Releases before 0.3.0 recorded neither. */
  processStart?: string;
  commandId?: string;
  /** It was doing I/O, but a killed command had left it behind. */
  isLeftover?: boolean;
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

function fateOf({ outcome, killAfterSeconds }: RunawayEvent): string {
  if (outcome !== "warned") return "";
  if (killAfterSeconds === undefined) return ". It stays at low priority";
  return `. It will be killed once it has had ${duration(1000 * killAfterSeconds)} of CPU with no progress`;
}

export const runaway: EventDescriptor<RunawayEvent> = {
  sentence(event) {
    const { outcome, action, program, processId, rule, reprieve = "setting" } = event;
    const wouldContain = outcome === "observed" && action === "contain";
    const verb = wouldContain ? "Would have lowered the priority of" : wordsFor(outcome, OUTCOMES);
    const reason = outcome === "reported" ? `: ${wordsFor(reprieve, REPRIEVES)}` : fateOf(event);
    return `${verb} ${shortName(program)} (PID ${processId}), which ${wordsFor(rule, OFFENCES)(event)}${reason}`;
  },
  tellsOwner: ({ outcome }) => ["warned", "killed", "survived"].includes(outcome),
  // Each job has to be allowed by its own id.
  trouble: ({ outcome, commandId }) => (outcome === "warned" ? commandId : undefined),
  advice: ({ outcome, id }) => (outcome === "warned" ? { to: "let it go on", command: `allow ${id}` } : undefined),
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
    // It was counted when it was contained.
    if (outcome === "warned") return undefined;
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
  threads?: number;
  writtenMbPerSecond?: number;
}

export const redline: EventDescriptor<Redline & { event: "redline"; heaviest: Consumer[] }> = {
  sentence: ({ resource, percent }) => `The host's ${resource === "cpu" ? "CPU" : resource} use reached ${percent}%`,
  counters: [
    { name: "redlines_total", help: "Times that the host came close to a limit.", labels: { resource: RESOURCES } },
  ],
  tables: { redlines: { title, label: ["redline: "] } },
  total: ({ resource }) => ({ table: "redlines", row: resource }),
};

/** The host is down to its reserve of something, and the agent's commands are not the cause. */
export interface ShortageEvent {
  event: "shortage";
  outcome: "reported" | "observed";
  resource: keyof typeof SHORTAGES;
  /** In MB, or in processes. */
  free: number;
  folder?: string;
  /** Of the processes that are not the agent's. */
  heaviest: Consumer[];
}

const SHORTAGES = {
  memory: { unit: "MB of memory", use: ({ rssMb }: Consumer) => `${rssMb} MB` },
  disk: {
    unit: "MB of disk space",
    use: ({ writtenMbPerSecond = 0 }: Consumer) => `writing ${writtenMbPerSecond} MB/s`,
  },
  processes: { unit: "processes", use: ({ threads = 1 }: Consumer) => count(threads, "thread") },
};

export const shortage: EventDescriptor<ShortageEvent> = {
  sentence({ resource, free, heaviest }) {
    const { unit, use } = wordsFor(resource, SHORTAGES);
    const others = heaviest.map((each) => `${shortName(each.name)} (PID ${each.pid}, ${use(each)})`).join(", ");
    return `The host has ${free} ${unit} left. Nothing shows that the agent's commands are the cause, so none was killed. The heaviest others: ${others}`;
  },
  tellsOwner: ({ outcome }) => outcome === "reported",
  trouble: ({ resource }) => resource,
  counters: [
    {
      name: "shortages_total",
      help: "Times that something other than the agent's commands used up a reserve of the host.",
      labels: { resource: Object.keys(SHORTAGES) },
    },
  ],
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
