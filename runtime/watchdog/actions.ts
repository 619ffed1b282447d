// Carries out what is decided for each finding.

import { containedNoteId } from "../../src/store/commands.ts";
import { loadSettings } from "../../src/store/settings.ts";
import { keyOf } from "../../src/system/identity.ts";
import { type Decision, decide, type Situation } from "../../src/watchdog/decide.ts";
import type { Finding } from "../../src/watchdog/rules.ts";
import type { AgentProcess } from "../../src/watchdog/sample.ts";
import { containedNote, reprieveText } from "../../src/watchdog/wording.ts";
import { createContainment } from "./contain.ts";
import { createKiller } from "./kills.ts";
import { leaveModelNote, reportFinding } from "./report.ts";
import type { Sample } from "./sampler.ts";
import type { Watchdog } from "./watchdog.ts";

export interface Actions {
  /** Call it with every sample, even without findings. Resolves when the kills are over, and never rejects. */
  take(findings: Finding[], sample: Sample): Promise<Finding[]>;
}

const byCommand = (findings: Finding[]): Finding[][] =>
  [...new Set(findings.map(({ process }) => process.commandId))].map((id) =>
    findings.filter(({ process }) => process.commandId === id),
  );

export function createActions(watchdog: Watchdog): Actions {
  const kill = createKiller(watchdog);
  const containment = createContainment(watchdog);
  /** The decisions already taken for each living process, so that each is reported once and a kill is tried once. */
  let decisions = new Map<string, Set<string>>();

  function isNewDecision({ process, rule, danger }: Finding, decision: Decision): boolean {
    const had = decisions.get(keyOf(process));
    // A danger can't wait out the grace period of a kill that is already under way.
    return had !== undefined && !had.has(`${rule} ${decision}`) && (danger !== undefined || !had.has("dying"));
  }

  function report(finding: Finding, decision: Exclude<Decision, "kill">, { rules }: Situation): void {
    if (decision === "contain")
      reportFinding(watchdog, finding, "It goes on at low priority.", { outcome: "contained" });
    else if (decision === "would-kill")
      reportFinding(watchdog, finding, "It would have been killed (observe mode).", { outcome: "observed" });
    else if (decision === "would-contain") {
      reportFinding(watchdog, finding, "It would have been contained (observe mode).", {
        outcome: "observed",
        action: "contain",
      });
    } else {
      const what = `It was left running: ${reprieveText(finding, decision, rules)}.`;
      reportFinding(watchdog, finding, what, { outcome: "reported", reprieve: decision });
    }
  }

  /** Checks the findings against a fresh process list, since a process may have exited or become spared. */
  function confirm(findings: Finding[], processes: AgentProcess[]): Finding[] {
    const now = new Map(processes.map((process) => [keyOf(process), process]));
    return findings.flatMap((finding) => {
      const process = now.get(keyOf(finding.process));
      // The process that was named for a whole command may be short-lived. The command is still killed.
      return process ? { ...finding, process } : finding.danger?.takesCommand ? finding : [];
    });
  }

  async function take(findings: Finding[], { measured, host }: Sample): Promise<Finding[]> {
    let hasMistake = false;
    const situationOf = (finding?: Finding): Situation => {
      const commandId = finding?.process.commandId;
      return { host, rules: watchdog.rules(commandId), mode: watchdog.mode(commandId), hasMistake };
    };
    const decisionOn = (finding: Finding): Decision => decide(finding, situationOf(finding));
    decisions = new Map(measured.map(({ process }) => [keyOf(process), decisions.get(keyOf(process)) ?? new Set()]));
    const news = findings.filter(
      (finding) => situationOf(finding).mode !== "off" && isNewDecision(finding, decisionOn(finding)),
    );
    const isActing = news.some((finding) => ["kill", "contain"].includes(decisionOn(finding)));
    const processes = isActing ? watchdog.sampler.processes(true) : measured.map(({ process }) => process);
    hasMistake = isActing && loadSettings(watchdog.state).problems.length > 0;

    const decided = confirm(news, processes).map((finding) => ({ finding, decision: decisionOn(finding) }));
    const [toKill, contained]: [Finding[], Finding[]] = [[], []];
    for (const { finding, decision } of decided.sort(
      (a, b) => Number(b.decision === "kill") - Number(a.decision === "kill"),
    )) {
      if (!isNewDecision(finding, decision)) continue;
      const had = decisions.get(keyOf(finding.process))?.add(`${finding.rule} ${decision}`);
      if (decision === "kill" && had?.add("dying")) toKill.push(finding);
      else if (decision !== "kill") report(finding, decision, situationOf(finding));
      if (decision === "contain") contained.push(finding);
    }
    const kills = byCommand(toKill).map((group) => kill(group, processes, situationOf(group[0])));
    for (const group of byCommand(contained)) {
      for (const { process } of group) containment.add(process);
      leaveModelNote(
        watchdog,
        containedNoteId(group[0]?.process.commandId ?? ""),
        containedNote(group, situationOf(group[0]).rules),
      );
    }
    watchdog.failOpen("containing", () => containment.update(processes));
    await Promise.all(kills);
    return toKill;
  }

  return {
    take: (findings, sample) =>
      take(findings, sample).catch((error) => {
        watchdog.fault("acting on a finding", error);
        return [];
      }),
  };
}
