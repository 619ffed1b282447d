// Reports what happened to a finding: to the audit log, the operator and the model.
import type { RunawayEvent } from "../../src/events/kinds/host.ts";
import { redactedCommand } from "../../src/redact/redact.ts";
import { leaveNote, NOTE_LINE } from "../../src/store/commands.ts";
import type { Decision } from "../../src/watchdog/decide.ts";
import type { Finding } from "../../src/watchdog/rules.ts";
import { MB } from "../../src/watchdog/sample.ts";
import { evidenceOf, nameOf, reprieveText } from "../../src/watchdog/wording.ts";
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
    processStart: process.start,
    commandId: process.commandId,
    isLeftover: evidence.isLeftover,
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
  if (!(outcome.reprieve === "asked" || outcome.reprieve === "allowed") || danger)
    warn(`${rule}: ${nameOf(process)}: ${evidenceOf(finding)}. ${what}`);
}

export function reportDecision(watchdog: Watchdog, finding: Finding, decision: Exclude<Decision, "kill">): void {
  const rules = watchdog.rules(finding.process.commandId);
  const report = (what: string, outcome: Outcome): void => reportFinding(watchdog, finding, what, outcome);
  if (decision === "contain") report("It goes on at low priority.", { outcome: "contained" });
  else if (decision === "warn") {
    const killAfterSeconds = finding.evidence.isIncomplete ? undefined : rules.poisonPill.killAfterSeconds;
    const advice = "To spare it, give its id in `llm-stream-guard events` to `llm-stream-guard allow`.";
    report(`It still shows no progress. ${advice}`, { outcome: "warned", killAfterSeconds });
  } else if (decision === "would-kill") {
    const unless = finding.danger ? " if a freeze had shown it to be the cause" : "";
    report(`It would have been killed${unless} (observe mode).`, { outcome: "observed" });
  } else if (decision === "would-contain")
    report("It would have been contained (observe mode).", { outcome: "observed", action: "contain" });
  else {
    const reason = reprieveText(finding, decision, rules);
    report(`It was left running: ${reason}.`, { outcome: "reported", reprieve: decision });
  }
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
