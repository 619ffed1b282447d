// The messages for the model and the operator. They name only the program, since a command line may hold secrets.
import type { Consumer, Redline, Reprieve, RunawayRule } from "../events/kinds/host.ts";
import type { Rules } from "../settings/watchdog.ts";
import { printable, withCommas } from "../util/printable.ts";
import type { Danger, Finding } from "./rules.ts";
import { MB, SPARE_VARIABLE } from "./sample.ts";

/** Keeps a note within its 1 KB, however many processes of a command are killed at once. */
const MAX_NAMED = 3;
/** A process that got less than this share of what it wanted was held back by others. */
const STARVED_SHARE = 0.9;

export const nameOf = ({ name, pid }: { name: string; pid: number }): string => `${printable(name)} (PID ${pid})`;

const megabytes = (bytes: number): string => `${withCommas(Math.round(bytes / MB))} MB`;

function dangerText({ gauge: { rule, free }, taken }: Danger, seconds: number): string {
  const time = `in ${seconds.toFixed(1)} s`;
  if (rule === "disk-full") return `wrote ${megabytes(taken)} ${time}, with ${megabytes(free)} left on the disk`;
  if (rule === "out-of-memory") return `took ${megabytes(taken)} ${time}, with ${megabytes(free)} of memory left`;
  return `started ${taken} processes or threads ${time}, with ${free} left before the process limit`;
}

export function evidenceOf({ rule, evidence, seconds, danger }: Finding): string {
  if (danger) return `its command ${dangerText(danger, seconds)}`;
  const { cpuPercent, demandPercent, growthMb, isIncomplete, isCommandWide } = evidence;
  const cpu = `${Math.round(cpuPercent)}% CPU${cpuPercent < STARVED_SHARE * demandPercent ? " (all that it could get)" : ""}`;
  if (rule === "memory-leak")
    return `memory grew steadily by ${Math.round(growthMb)} MB in ${Math.round(evidence.seconds)} s, at ${cpu}`;
  const time = `for ${Math.round(seconds)} s`;
  if (evidence.isLeftover) return `${cpu} ${time}, after its command was killed`;
  return isCommandWide
    ? `its command used ${cpu} with no progress ${time}`
    : `${cpu}${isIncomplete ? "" : " with no I/O"} ${time}`;
}

const CAUSES: Record<RunawayRule, string> = {
  "poison-pill": "an endless loop",
  "memory-leak": "a leak",
  "out-of-memory": "what needs so much memory",
  "disk-full": "what writes so much, and free some space (nothing was deleted)",
  "process-limit": "what keeps starting processes",
};

const SPARE = `put \`export ${SPARE_VARIABLE}=1;\` before the command`;

function listOfFindings(findings: Finding[]): string {
  const named = findings
    .slice(0, MAX_NAMED)
    .map((each) => `${nameOf(each.process)}: ${evidenceOf(each)} (rule ${each.rule})`);
  return `${named.join("; ")}${findings.length > MAX_NAMED ? `; and ${findings.length - MAX_NAMED} more` : ""}`;
}

/** The note that is added to the output of the command whose findings these are. */
export function killNote(findings: Finding[]): string {
  const causes = [...new Set(findings.slice(0, MAX_NAMED).map(({ rule }) => CAUSES[rule]))].join(" and ");
  const went = findings.some(({ danger }) => danger?.takesCommand) ? "The whole command" : "Its child processes";
  // Sparing what endangers the host would only take the host down.
  const spare = findings.some(({ danger }) => danger) ? "" : ` If the work is healthy, run it spared: ${SPARE}.`;
  return `[LLM Stream Guard killed ${listOfFindings(findings)}. ${went} went with it. Look for ${causes} before you run it again.${spare}]`;
}

export function containedNote(findings: Finding[], { poisonPill }: Rules): string {
  const mayDie = findings.some(
    ({ rule, evidence }) => rule === "poison-pill" && !evidence.isIncomplete && !evidence.isLeftover,
  );
  const limit = mayDie ? `, to be killed only after ${poisonPill.killAfterSeconds} s of CPU with no progress` : "";
  const pids = [...new Set(findings.slice(0, MAX_NAMED).map(({ process }) => process.pid))].join(" ");
  return (
    `[LLM Stream Guard contained ${listOfFindings(findings)}. It was left to run at low priority${limit}. ` +
    `While it runs, \`kill ${pids}\` stops it. To run it spared, ${SPARE}.]`
  );
}

export function reprieveText({ danger }: Finding, reprieve: Reprieve, { heavyWork }: Rules): string {
  return {
    asked: `it has ${SPARE_VARIABLE} set`,
    allowed: "the owner has allowed it",
    gateway: "its command runs a gateway or a watchdog",
    "heavy-work": danger
      ? "it looks like a wide build"
      : `it is on the heavy-work list, and has ${heavyWork.seconds} s unless memory runs short`,
    setting: "the rule is set to report",
    "no-evidence": "this system doesn't show enough for a kill",
    mistake: "the settings file has a mistake, which may hide a wish to leave it (run llm-stream-guard status)",
  }[reprieve];
}

export function redlineText({ resource, percent, folder }: Redline, heaviest: Consumer[]): string {
  const what = { cpu: "CPU use", memory: "memory use", disk: `the disk that holds ${folder}` }[resource];
  const consumers = heaviest.map(({ cpuPercent, rssMb, writtenMbPerSecond: rate, ...process }) => {
    return `${nameOf(process)} ${cpuPercent}% CPU, ${rssMb} MB${rate ? `, writing ${rate} MB/s` : ""}`;
  });
  return `redline: ${what} is at ${Math.round(percent)}%. The heaviest processes: ${consumers.join("; ")}`;
}
