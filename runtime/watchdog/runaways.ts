import { loadSettings } from "../../src/settings/file.ts";
import { leaveKillNote, takeKillNote } from "../../src/store/kill-notes.ts";
import type { RunawayEvent } from "../../src/store/watch-events.ts";
import { runawayAccount } from "../../src/watchdog/incident.ts";
import { createRunawayJudge, type Finding, type Reprieve } from "../../src/watchdog/runaways.ts";
import { type AgentProcess, keyOf, MB } from "../../src/watchdog/sample.ts";
import { evidenceOf, killNote, nameOf, reprieveText } from "../../src/watchdog/wording.ts";
import { warn } from "../context/warn.ts";
import { fileIncident } from "./file-incident.ts";
import { killTree } from "./kill.ts";
import type { Sample } from "./sampler.ts";
import type { Watchdog } from "./watchdog.ts";

/** Kills that run side by side share a look at the processes that is no older than this. */
const SHARED_LOOK_MS = 25;

/** Makes the function that judges each sample's processes, and kills or reports those that break a rule. */
export function watchRunaways(watchdog: Watchdog): (sample: Sample) => Promise<void> {
  const judge = createRunawayJudge();
  /** Told once: what would have been killed in `observe`, what a fault has saved, and what could not be killed. */
  let observed = new Set<string>();
  let withheld = new Set<string>();
  let unkillable = new Set<string>();
  let lastLook = { at: 0, processes: [] as AgentProcess[] };

  function look(): AgentProcess[] {
    if (performance.now() - lastLook.at > SHARED_LOOK_MS) {
      lastLook = { processes: watchdog.sampler.processes(), at: performance.now() };
    }
    return lastLook.processes;
  }

  function tell(
    finding: Finding,
    what: string,
    result: Pick<RunawayEvent, "outcome" | "processes" | "incident">,
  ): void {
    const { rule, process, evidence, seconds, reprieve } = finding;
    watchdog.context.audit({
      event: "runaway",
      rule,
      ...result,
      reprieve,
      program: process.name,
      processId: process.pid,
      seconds: Math.round(seconds),
      cpuPercent: Math.round(evidence.cpuPercent),
      rssMb: Math.round((evidence.readings.at(-1)?.rssBytes ?? 0) / MB),
      growthMb: Math.round(evidence.growthMb),
    });
    if (reprieve !== "asked") warn(`${rule}: ${nameOf(process)}: ${evidenceOf(finding)}. ${what}`);
  }

  const report = (finding: Finding, reprieve: Reprieve): void =>
    tell({ ...finding, reprieve }, `It was left running: ${reprieveText(reprieve, watchdog.rules())}.`, {
      outcome: "reported",
    });

  /** The kill follows as soon as the fault has been mended. */
  function withhold(findings: Finding[], reprieve: Reprieve): void {
    for (const finding of findings) {
      if (!withheld.has(keyOf(finding.process))) report(finding, reprieve);
      withheld.add(keyOf(finding.process));
    }
  }

  async function kill(finding: Finding, atFirst: AgentProcess[], { host }: Sample): Promise<boolean> {
    const result = await killTree(finding.process, atFirst, look, watchdog.rules().graceSeconds * 1000);
    const processes = result.signalled.length;
    if (result.survivors > 0) unkillable.add(keyOf(finding.process));
    else if (processes === 0) return false;
    const incident =
      processes > 0 ? fileIncident(watchdog, { ...runawayAccount(finding, atFirst, result), host }) : undefined;
    const what = result.survivors > 0 ? `${result.survivors} of its processes could not be killed.` : "It was killed.";
    const outcome = result.survivors > 0 ? "survived" : "killed";
    tell(finding, incident ? `${what} See ${incident}` : what, { outcome, processes, incident });
    return processes > 0;
  }

  /** Before a kill, whose the process is and whether it is spared are read again from the start. */
  async function killAll(findings: Finding[], sample: Sample): Promise<void> {
    if (loadSettings(watchdog.state).problems.length > 0) return withhold(findings, "mistake");
    const atFirst = watchdog.sampler.processes(true);
    const now = new Map(atFirst.map((process) => [keyOf(process), process]));
    const byCommand = new Map<string, [Finding, ...Finding[]]>();
    for (const finding of findings) {
      const process = now.get(keyOf(finding.process));
      if (!process || process.spared || process.heavy !== finding.process.heavy) continue;
      const { commandId } = process;
      if (!byCommand.get(commandId)?.push(finding)) byCommand.set(commandId, [finding]);
    }
    await Promise.all(
      [...byCommand].map(async ([commandId, group]) => {
        try {
          leaveKillNote(watchdog.state, commandId, killNote(group));
        } catch (error) {
          watchdog.fault("a kill's note", error);
          return withhold(group, "no-note");
        }
        const killed = await Promise.all(group.map((finding) => kill(finding, atFirst, sample)));
        if (!killed.includes(true)) takeKillNote(watchdog.state, commandId);
      }),
    );
  }

  return async (sample) => {
    const rules = watchdog.rules();
    const living = new Set(sample.measured.map(({ process }) => keyOf(process)));
    observed = new Set([...observed].filter((key) => living.has(key)));
    withheld = new Set([...withheld].filter((key) => living.has(key)));
    unkillable = new Set([...unkillable].filter((key) => living.has(key)));
    const doomed: Finding[] = [];
    for (const finding of judge(sample.measured, sample.host, rules)) {
      const key = keyOf(finding.process);
      if (finding.reprieve) report(finding, finding.reprieve);
      else if (watchdog.mode() !== "on") {
        if (!observed.has(key)) tell(finding, "It would have been killed (observe mode).", { outcome: "observed" });
        observed.add(key);
      } else if (!unkillable.has(key)) doomed.push(finding);
    }
    if (doomed.length > 0) await killAll(doomed, sample);
  };
}
