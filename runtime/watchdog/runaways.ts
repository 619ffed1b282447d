import type { RunawayEvent } from "../../src/events/host.ts";
import { loadSettings } from "../../src/settings/file.ts";
import { leaveKillNote, takeKillNote } from "../../src/store/kill-notes.ts";
import { keyOf } from "../../src/system/identity.ts";
import { killTree } from "../../src/system/kill.ts";
import type { Situation } from "../../src/watchdog/decide.ts";
import { decide } from "../../src/watchdog/decide.ts";
import { runawayAccount } from "../../src/watchdog/incident.ts";
import type { Finding } from "../../src/watchdog/runaways.ts";
import { trackRunaways } from "../../src/watchdog/runaways.ts";
import type { AgentProcess } from "../../src/watchdog/sample.ts";
import { MB } from "../../src/watchdog/sample.ts";
import { trackVictims } from "../../src/watchdog/victims.ts";
import { evidenceOf, killNote, nameOf, reprieveText } from "../../src/watchdog/wording.ts";
import { warn } from "../context/faults.ts";
import { fileIncident } from "./file-incident.ts";
import type { Sample } from "./sampler.ts";
import type { Watchdog } from "./watchdog.ts";

/** Kills that run side by side share a look at the processes that is no older than this. */
const SHARED_LOOK_MS = 25;

/** Makes the function that acts on each sample's findings. A kill goes on beside the next samples. */
export function watchRunaways(watchdog: Watchdog): (sample: Sample) => void {
  const find = trackRunaways();
  /** What each living process has been given. Each is told once, and a kill is tried once. */
  let given = new Map<string, Set<string>>();
  let lastLook = { at: 0, processes: [] as AgentProcess[] };

  function look(): AgentProcess[] {
    if (performance.now() - lastLook.at > SHARED_LOOK_MS) {
      lastLook = { processes: watchdog.sampler.processes(), at: performance.now() };
    }
    return lastLook.processes;
  }

  function tell(finding: Finding, what: string, result: Partial<RunawayEvent> & Pick<RunawayEvent, "outcome">): void {
    const { rule, process, evidence, seconds } = finding;
    watchdog.context.audit({
      event: "runaway",
      rule,
      ...result,
      program: process.name,
      processId: process.pid,
      seconds: Math.round(seconds),
      cpuPercent: Math.round(evidence.cpuPercent),
      rssMb: Math.round((evidence.readings.at(-1)?.rssBytes ?? 0) / MB),
      growthMb: Math.round(evidence.growthMb),
    });
    if (result.reprieve !== "asked") warn(`${rule}: ${nameOf(process)}: ${evidenceOf(finding)}. ${what}`);
  }

  /** Tells what is not to be killed, and returns the rest. */
  const doomedAmong = (findings: Finding[], situation: Situation): Finding[] =>
    findings.filter((finding) => {
      const decision = decide(finding, situation);
      const had = given.get(keyOf(finding.process));
      if (!had || had.has("kill") || had.has(`${finding.rule} ${decision}`)) return false;
      if (decision === "kill") return true;
      had.add(`${finding.rule} ${decision}`);
      if (decision === "observe") tell(finding, "It would have been killed (observe mode).", { outcome: "observed" });
      else {
        const what = `It was left running: ${reprieveText(decision, situation.rules)}.`;
        tell(finding, what, { outcome: "reported", reprieve: decision });
      }
      return false;
    });

  async function kill(finding: Finding, atFirst: AgentProcess[], { host, rules }: Situation): Promise<boolean> {
    if (given.get(keyOf(finding.process))?.has("kill")) return false;
    given.get(keyOf(finding.process))?.add("kill");
    const victimsAmong = trackVictims(finding.process, atFirst);
    const result = await killTree(victimsAmong(atFirst), () => victimsAmong(look()), {
      graceMs: rules.graceSeconds * 1000,
    });
    const [processes, survivors] = [result.signalled.length, result.survivors.length];
    if (processes + survivors === 0) return false;
    const incident =
      processes > 0 ? fileIncident(watchdog, { ...runawayAccount(finding, atFirst, result), host }) : undefined;
    const what = survivors > 0 ? `${survivors} of its processes could not be killed.` : "It was killed.";
    const outcome = survivors > 0 ? "survived" : "killed";
    tell(finding, incident ? `${what} See ${incident}` : what, { outcome, processes, incident });
    return processes > 0;
  }

  async function killCommand(findings: Finding[], atFirst: AgentProcess[], situation: Situation): Promise<void> {
    const [first, ...others] = findings;
    if (!first) return;
    const { commandId } = first.process;
    const lacksNote = !watchdog.failOpen("a kill's note", () => {
      leaveKillNote(watchdog.state, commandId, killNote([first, ...others]));
      return true;
    });
    const doomed = doomedAmong(findings, { ...situation, lacksNote });
    const killed = await Promise.all(doomed.map((finding) => kill(finding, atFirst, situation)));
    if (!lacksNote && !killed.includes(true)) takeKillNote(watchdog.state, commandId);
  }

  return ({ measured, host }) => {
    const situation = { host, rules: watchdog.rules(), mode: watchdog.mode() };
    given = new Map(measured.map(({ process }) => [keyOf(process), given.get(keyOf(process)) ?? new Set()]));
    const suspects = doomedAmong(find(measured, situation.rules), situation);
    if (suspects.length === 0) return;
    // Before a kill, whose the process is and whether it is spared are read again from the start.
    const atFirst = watchdog.sampler.processes(true);
    const afresh = suspects.flatMap((finding) =>
      atFirst.filter((now) => keyOf(now) === keyOf(finding.process)).map((process) => ({ ...finding, process })),
    );
    const doomed = doomedAmong(afresh, { ...situation, hasMistake: loadSettings(watchdog.state).problems.length > 0 });
    for (const commandId of new Set(doomed.map(({ process }) => process.commandId))) {
      const group = doomed.filter(({ process }) => process.commandId === commandId);
      killCommand(group, atFirst, situation).catch((error) => watchdog.fault("a kill", error));
    }
  };
}
