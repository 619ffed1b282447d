// Reports what happened to a finding: to the audit log, the operator and the model.
import type { RunawayEvent } from "../../src/events/kinds/host.ts";
import { redactedCommand } from "../../src/redact/redact.ts";
import { leaveNote, NOTE_LINE } from "../../src/store/commands.ts";
import type { Finding } from "../../src/watchdog/rules.ts";
import { MB } from "../../src/watchdog/sample.ts";
import { evidenceOf, nameOf } from "../../src/watchdog/wording.ts";
import { warn } from "../context/faults.ts";
import type { Watchdog } from "./watchdog.ts";

type Outcome = Partial<RunawayEvent> & Pick<RunawayEvent, "outcome">;

export function reportFinding(watchdog: Watchdog, finding: Finding, what: string, outcome: Outcome): void {
  const { rule, process, evidence, seconds, danger } = finding;
  watchdog.contextOf(process.commandId).audit({
    event: "runaway",
    rule,
    ...outcome,
    program: process.name,
    processId: process.pid,
    // The gateway has no record of the commands that Codex or the Claude CLI runs.
    command:
      watchdog.callerOf(process.commandId).command ??
      redactedCommand(process.argv.join(" "), watchdog.context.variables()),
    seconds: Math.round(seconds),
    cpuPercent: Math.round(evidence.cpuPercent),
    cpuWantedPercent: Math.round(evidence.demandPercent),
    rssMb: Math.round((evidence.readings.at(-1)?.rssBytes ?? 0) / MB),
    growthMb: Math.round(evidence.growthMb),
    free: danger && Math.round(danger.gauge.free / (rule === "process-limit" ? 1 : MB)),
  });
  // Sparing was asked for, so it needs no warning unless the host is in danger.
  if (outcome.reprieve !== "asked" || danger) warn(`${rule}: ${nameOf(process)}: ${evidenceOf(finding)}. ${what}`);
}

/** Leaves a note for the model. On a full disk, the note goes to the gateway through stderr. */
export function leaveModelNote(watchdog: Watchdog, id: string, text: string): void {
  try {
    leaveNote(watchdog.state, id, text);
  } catch (error) {
    if (watchdog.hasGateway) console.error(NOTE_LINE + JSON.stringify([id, text]));
    else watchdog.fault("a note to the model", error);
  }
}
