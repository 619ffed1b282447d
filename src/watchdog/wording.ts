// What the model and the operator are told. A command line may hold secrets, so these name only the program.

import type { Consumer, Redline, Reprieve } from "../events/host.ts";
import { printable } from "../printable.ts";
import type { Rules } from "../settings/watchdog.ts";
import type { Finding } from "./runaways.ts";
import { SPARE_VARIABLE } from "./sample.ts";

/** Keeps a note within its 1 KB, however many processes of a command are killed at once. */
const MAX_NAMED = 3;

export const nameOf = ({ name, pid }: { name: string; pid: number }): string => `${printable(name)} (PID ${pid})`;

export function evidenceOf({ rule, evidence, seconds }: Finding): string {
  const cpu = `${Math.round(evidence.cpuPercent)}% CPU`;
  if (rule === "poison-pill") return `${cpu}${evidence.isPartial ? "" : " with no I/O"} for ${Math.round(seconds)} s`;
  return `memory grew steadily by ${Math.round(evidence.growthMb)} MB in ${Math.round(evidence.seconds)} s, at ${cpu}`;
}

/** For the command's result. The findings are of one command and one rule. */
export function killNote(findings: [Finding, ...Finding[]]): string {
  const named = findings.slice(0, MAX_NAMED).map((finding) => `${nameOf(finding.process)}: ${evidenceOf(finding)}`);
  const more = findings.length > MAX_NAMED ? `; and ${findings.length - MAX_NAMED} more` : "";
  const { rule } = findings[0];
  return (
    `[LLM Stream Guard killed ${named.join("; ")}${more} (rule ${rule}). Its child processes went with it. ` +
    `Look for ${rule === "poison-pill" ? "an endless loop" : "a leak"} before you run it again. ` +
    `If the work is healthy, run it spared: put \`export ${SPARE_VARIABLE}=1;\` before the command.]`
  );
}

export function reprieveText(reprieve: Reprieve, { heavyWork }: Rules): string {
  return {
    asked: `it has ${SPARE_VARIABLE} set`,
    gateway: "its command runs a gateway or a watchdog",
    "heavy-work": `it is on the heavy-work list, and has ${heavyWork.seconds} s unless memory runs short`,
    setting: "the rule is set to report",
    "no-evidence": "this system doesn't show enough for a kill",
    mistake: "the settings file has a mistake, which may hide a wish to leave it (run llm-stream-guard status)",
    "no-note": "the state folder can't be written, so the model could not be told of a kill",
  }[reprieve];
}

export function redlineText({ resource, percent, folder }: Redline, heaviest: Consumer[]): string {
  const what = { cpu: "CPU use", memory: "memory use", disk: `the disk that holds ${folder}` }[resource];
  const listed = heaviest.map((one) => `${nameOf(one)} ${one.cpuPercent}% CPU, ${one.rssMb} MB`).join("; ");
  return `redline: ${what} is at ${Math.round(percent)}%. The heaviest processes: ${listed}`;
}
