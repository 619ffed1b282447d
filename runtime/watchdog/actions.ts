// Carries out what is decided for each finding.
import { containedNoteId } from "../../src/store/commands.ts";
import { loadSettings } from "../../src/store/settings.ts";
import { keyOf } from "../../src/system/identity.ts";
import { groupBy } from "../../src/util/group-by.ts";
import { type Decision, decide, type Situation } from "../../src/watchdog/decide.ts";
import type { Finding } from "../../src/watchdog/rules.ts";
import type { AgentProcess, Sample } from "../../src/watchdog/sample.ts";
import { containedNote } from "../../src/watchdog/wording.ts";
import { createContainment } from "./contain.ts";
import { createKiller } from "./kills.ts";
import { leaveModelNote, reportDecision } from "./report.ts";
import type { Watchdog } from "./watchdog.ts";

export type Actions = ReturnType<typeof createActions>;

const byCommand = (findings: Finding[]) => groupBy(findings, ({ process }) => process.commandId);

/** Checks the findings against a fresh process list, since a process may have exited or become spared. */
function confirm(findings: Finding[], processes: AgentProcess[]): Finding[] {
  const now = new Map(processes.map((process) => [keyOf(process), process]));
  return findings.flatMap((finding) => {
    const process = now.get(keyOf(finding.process));
    // The process that was named for a whole command may be short-lived. The command is still killed.
    return process ? { ...finding, process } : finding.danger?.takesCommand ? finding : [];
  });
}

export function createActions(watchdog: Watchdog) {
  const [kill, contain] = [createKiller(watchdog), createContainment(watchdog)];
  /** The decisions already taken for each living process, so that each is reported once and a kill is tried once. */
  let decisions = new Map<string, Set<string>>();
  const settingsHaveMistake = (): boolean => loadSettings(watchdog.state).problems.length > 0;
  const situationOf = ({ process: { commandId } }: Finding, { host }: Sample, hasMistake = false): Situation => {
    return { host, rules: watchdog.rules(commandId), mode: watchdog.mode(commandId), hasMistake };
  };

  function isNew({ process, rule, danger }: Finding, decision: Decision): boolean {
    const had = decisions.get(keyOf(process));
    // A danger can't wait out the grace period of a kill that is already under way.
    return had !== undefined && !had.has(`${rule} ${decision}`) && (danger !== undefined || !had.has("dying"));
  }

  /** Call it with every sample, even without findings. Resolves when the kills are over. */
  async function take(findings: Finding[], sample: Sample): Promise<void> {
    const sampled = sample.measured.map(({ process }) => process);
    decisions = new Map(sampled.map(keyOf).map((key) => [key, decisions.get(key) ?? new Set()]));
    const decisionOn = (finding: Finding, hasMistake?: boolean) =>
      decide(finding, situationOf(finding, sample, hasMistake));
    const fresh = findings.filter(
      (each) => watchdog.mode(each.process.commandId) !== "off" && isNew(each, decisionOn(each)),
    );
    const isActing = fresh.some((finding) => ["kill", "contain", "warn"].includes(decisionOn(finding)));
    const processes = isActing ? watchdog.sampler.processes(true) : sampled;
    const hasMistake = isActing && settingsHaveMistake();

    const confirmed = confirm(fresh, processes);
    const decided = confirmed.map((finding) => ({ finding, decision: decisionOn(finding, hasMistake) }));
    decided.sort((a, b) => Number(b.decision === "kill") - Number(a.decision === "kill"));
    const [toKill, toContain]: [Finding[], Finding[]] = [[], []];
    for (const { finding, decision: latest } of decided) {
      // With a short `killAfterSeconds`, a warning may be due before the process has been contained.
      for (const decision of latest === "warn" ? (["contain", "warn"] as const) : [latest]) {
        if (!isNew(finding, decision)) continue;
        const had = decisions.get(keyOf(finding.process))?.add(`${finding.rule} ${decision}`);
        if (decision !== "kill") reportDecision(watchdog, finding, decision);
        else if (had?.add("dying")) toKill.push(finding);
        if (decision === "contain") toContain.push(finding);
      }
    }
    const kills = [...byCommand(toKill).values()].map((group) => kill(group, processes, situationOf(group[0], sample)));
    for (const [id, group] of byCommand(toContain))
      leaveModelNote(watchdog, containedNoteId(id), containedNote(group, watchdog.rules(id)));
    watchdog.failOpen("containing", () => contain(toContain, processes));
    await Promise.all(kills);
  }

  const mayKill = (finding: Finding, sample: Sample): boolean =>
    decide(finding, situationOf(finding, sample)) === "kill" && !settingsHaveMistake();
  return { take, mayKill };
}
