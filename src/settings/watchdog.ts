import type * as v from "valibot";
import { choice, integer, mode, number, section, words } from "./fields.ts";
import { HEAVY_PROGRAMS } from "./heavy-programs.ts";

const PERCENT = { min: 1, max: 100 };
/** A rule keeps one reading a sample for its whole window. */
const WINDOW = { min: 0.5, max: 3600 };
const REPORT = "`report` gives only a warning and an audit entry.";

const ACTIONS = ["contain", "kill", "report"] as const;
const CONTAIN = "`contain` lowers its priority and lets it go on.";
const endangering = (what: string) => choice(["kill", "report"], "kill", `What the cause gets when ${what}. ${REPORT}`);
const FREE_PERCENT = { max: 50 };

export const watchdog = section({
  mode: mode("The watch on the agent's commands, the host and the gateway's crashes."),
  sampleSeconds: number(2, "Time between two samples. The host's margins are read more often as they shrink.", {
    min: 0.1,
    max: 30,
  }),
  graceSeconds: number(3, "Time between TERM and KILL.", { max: 30 }),
  redline: section({
    cpuPercent: number(90, "The host's CPU use that gets a warning.", PERCENT),
    cpuSeconds: number(6, "How long the CPU must stay there, since every start-up touches it.", { max: 3600 }),
    memoryPercent: number(90, "The same for memory that is not available.", PERCENT),
    diskPercent: number(90, "The same for the volumes of the state folder and the workspace.", PERCENT),
    clearSeconds: number(60, "Time below the line that ends an episode.", { max: 86_400 }),
  }),
  poisonPill: section({
    action: choice(ACTIONS, "contain", `What a spinning process gets. ${CONTAIN} ${REPORT}`),
    killAfterSeconds: number(
      3600,
      "CPU time with no progress after which a contained spinner is killed. You are told after 600 s of it, or after half.",
    ),
    cpuPercent: number(95, "Share of one core above which a process with no I/O is spinning.", { min: 1, max: 99 }),
    seconds: number(15, "How long it must have spun.", WINDOW),
    napsPerSecond: number(2, "A process that is starved of CPU, yet sleeps more often than this, is not spinning."),
  }),
  memoryLeak: section({
    action: choice(ACTIONS, "report", `What a leaking process gets. ${CONTAIN} ${REPORT}`),
    growthMb: number(100, "Steady growth of resident memory above which a process is leaking.", { min: 1 }),
    seconds: number(60, "The time through which it must have grown.", WINDOW),
    cpuPercent: number(30, "Share of one core that it must exceed meanwhile.", { max: 100 }),
  }),
  outOfMemory: section({
    action: endangering("memory is about to run out"),
    freePercent: number(5, "The share of the host's or the cgroup's memory that must stay available.", FREE_PERCENT),
    freeMb: number(300, "This much is enough, where that share is more."),
  }),
  diskFull: section({
    action: endangering("the disk under the state folder or a workspace is about to fill"),
    freePercent: number(5, "The share of the volume that must stay free.", FREE_PERCENT),
    freeMb: number(200, "This much is enough, where that share is more."),
  }),
  processLimit: section({
    action: endangering("the limit on processes and threads is near"),
    freePercent: number(5, "The share of the limit that must stay unused.", FREE_PERCENT),
  }),
  crashLoop: section({
    action: choice(["incident", "report"], "incident", `What a crash loop gets. ${REPORT}`),
    restarts: integer(3, "Starts after a crash that make a loop.", { min: 1, max: 20 }),
    seconds: number(120, "The time that they must fall in.", { min: 1, max: 86_400 }),
    cooldownSeconds: number(30, "Time before a loop is reported again.", { max: 86_400 }),
  }),
  heavyWork: section({
    programs: words(HEAVY_PROGRAMS, "Programs whose healthy work looks like a runaway. `*` stands for any characters."),
    morePrograms: words([], "Your additions to that list."),
    seconds: number(600, "How long they may at least spin or leak before they are killed."),
  }),
  incidents: section({
    perHour: integer(6, "Most incident files for one rule in an hour.", { max: 1000 }),
    keep: integer(50, "Most incident files in all. The oldest go first.", { min: 1, max: 1000 }),
  }),
});

export type Rules = v.InferOutput<typeof watchdog>;
