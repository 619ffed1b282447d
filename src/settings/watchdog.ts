import type * as v from "valibot";
import { choice, integer, mode, number, section, words } from "./fields.ts";
import { HEAVY_PROGRAMS } from "./heavy-programs.ts";

const PERCENT = { min: 1, max: 100 };
/** A rule keeps one reading a sample for its whole window. */
const WINDOW = { min: 0.5, max: 3600 };
const REPORT = "`report` gives only a warning and an audit entry.";

export const watchdog = section({
  mode: mode("The watch on the agent's commands, the host and the gateway's crashes."),
  sampleSeconds: number(2, "Time between two samples.", { min: 0.1, max: 30 }),
  graceSeconds: number(3, "Time between TERM and KILL.", { max: 30 }),
  redline: section({
    cpuPercent: number(90, "The host's CPU use that gets a warning.", PERCENT),
    cpuSeconds: number(6, "How long the CPU must stay there, since every start-up touches it.", { max: 3600 }),
    memoryPercent: number(90, "The same for memory that is not available.", PERCENT),
    diskPercent: number(90, "The same for the volumes of the state folder and the workspace.", PERCENT),
    clearSeconds: number(60, "Time below the line that ends an episode.", { max: 86_400 }),
  }),
  poisonPill: section({
    action: choice(["kill", "report"], "kill", `What a spinning process gets. ${REPORT}`),
    cpuPercent: number(95, "Share of one core above which a process with no I/O is spinning.", { min: 1, max: 99 }),
    seconds: number(15, "How long it must have spun.", WINDOW),
    napsPerSecond: number(2, "A process that is starved of CPU, yet sleeps more often than this, is not spinning."),
  }),
  memoryLeak: section({
    action: choice(["kill", "report"], "kill", `What a leaking process gets. ${REPORT}`),
    growthMb: number(100, "Steady growth of resident memory above which a process is leaking.", { min: 1 }),
    seconds: number(60, "The time through which it must have grown.", WINDOW),
    cpuPercent: number(30, "Share of one core that it must exceed meanwhile.", { max: 100 }),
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
    seconds: number(600, "How long they may break a rule before they are killed."),
  }),
  incidents: section({
    perHour: integer(6, "Most incident files for one rule in an hour.", { max: 1000 }),
    keep: integer(50, "Most incident files in all. The oldest go first.", { min: 1, max: 1000 }),
  }),
});

export type Rules = v.InferOutput<typeof watchdog>;
