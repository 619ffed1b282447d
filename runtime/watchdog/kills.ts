import { readCommand, takeNote } from "../../src/store/commands.ts";
import { killTree } from "../../src/system/kill.ts";
import type { Situation } from "../../src/watchdog/decide.ts";
import { runawayIncident } from "../../src/watchdog/incident.ts";
import type { Finding } from "../../src/watchdog/rules.ts";
import type { AgentProcess } from "../../src/watchdog/sample.ts";
import { trackVictims } from "../../src/watchdog/victims.ts";
import { killNote } from "../../src/watchdog/wording.ts";
import { fileIncident } from "./file-incident.ts";
import { writeHarnessNote } from "./harness-note.ts";
import { leaveModelNote, reportFinding } from "./report.ts";
import type { Watchdog } from "./watchdog.ts";

/** Concurrent kills share a process list that is no older than this. */
const SHARED_LIST_MS = 25;

/** Makes the function that kills for the findings of one command. `atFirst` is the latest list of agent processes. */
export function createKiller(watchdog: Watchdog) {
  let lastList = { at: 0, processes: [] as AgentProcess[] };

  function list(maxAgeMs: number): AgentProcess[] {
    if (performance.now() - lastList.at > maxAgeMs)
      lastList = { processes: watchdog.sampler.processes(), at: performance.now() };
    return lastList.processes;
  }

  async function kill(finding: Finding, atFirst: AgentProcess[], { host, rules }: Situation): Promise<boolean> {
    const { process, danger } = finding;
    const inCommand = (now: AgentProcess[]): AgentProcess[] =>
      now.filter(({ commandId, spared }) => commandId === process.commandId && !spared);
    const victimsAmong = danger?.takesCommand ? inCommand : trackVictims(process, atFirst);
    const options = { graceMs: rules.graceSeconds * 1000, isUrgent: Boolean(danger) };
    // A command that has already ended has no record, and its log gets no more output.
    const log = readCommand(watchdog.state, process.commandId) && watchdog.callerOf(process.commandId).log;
    const listVictims = (): AgentProcess[] => victimsAmong(list(danger ? 0 : SHARED_LIST_MS));
    const result = await killTree(victimsAmong(atFirst), listVictims, options);
    const [processes, survivors] = [result.signalled.length, result.survivors.length];
    if (processes + survivors === 0) return false;
    const body = { ...runawayIncident(finding, atFirst, result), host };
    const incident = processes > 0 ? fileIncident(watchdog, watchdog.contextOf(process.commandId), body) : undefined;
    const what = survivors > 0 ? `${survivors} of its processes could not be killed.` : "It was killed.";
    const outcome = survivors > 0 ? "survived" : "killed";
    const details = { outcome, processes, log, incident } as const;
    reportFinding(watchdog, finding, incident ? `${what} See ${incident}` : what, details);
    return processes > 0;
  }

  return async (findings: Finding[], atFirst: AgentProcess[], situation: Situation): Promise<void> => {
    const commandId = findings[0]?.process.commandId ?? "";
    leaveModelNote(watchdog, commandId, killNote(findings));
    writeHarnessNote(atFirst, commandId, killNote(findings));
    const killed = await Promise.all(findings.map((finding) => kill(finding, atFirst, situation)));
    if (!killed.includes(true)) takeNote(watchdog.state, commandId);
  };
}
