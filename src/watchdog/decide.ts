// Decides what happens to a process that breaks a rule. Every reason to leave one running is in this file.

import type { Reprieve } from "../events/kinds/host.ts";
import type { Rules } from "../settings/watchdog.ts";
import type { Mode } from "../util/mode.ts";
import { settingsOf } from "./margins.ts";
import type { Finding } from "./rules.ts";
import type { HostLoad } from "./sample.ts";

export interface Situation {
  host: HostLoad;
  rules: Rules;
  mode: Mode;
  /** The settings file has a mistake. This is checked only before the watchdog acts. */
  hasMistake?: boolean;
}

export type Decision = "kill" | "contain" | "would-kill" | "would-contain" | Reprieve;

function actionByRule(finding: Finding, { host, rules }: Situation): "kill" | "contain" | Reprieve {
  const { process, evidence, rule, seconds, cpuSeconds, waste, danger } = finding;
  const { action } = settingsOf(rule, rules);
  if (process.spared) return process.spared;
  if (evidence.isIncomplete && action !== "contain") return "no-evidence";
  if (action === "report") return "setting";
  if (danger) return danger.isBuild ? "heavy-work" : "kill";
  if (evidence.isIncomplete) return "contain";

  const hasTimeLeft = Boolean(process.heavy) && seconds < rules.heavyWork.seconds;
  // `action: "kill"` needs the process's own I/O counters as evidence. A command-wide finding is less certain.
  if (action === "kill" && (waste || !evidence.isCommandWide)) {
    return hasTimeLeft && (host.memory ?? 0) < rules.redline.memoryPercent ? "heavy-work" : "kill";
  }
  const isOutOfTime = rule === "poison-pill" && (waste || cpuSeconds >= rules.poisonPill.killAfterSeconds);
  return isOutOfTime && !hasTimeLeft ? "kill" : "contain";
}

export function decide(finding: Finding, situation: Situation): Decision {
  const action = actionByRule(finding, situation);
  if (action !== "kill" && action !== "contain") return action;
  if (situation.mode !== "on") return `would-${action}`;
  return situation.hasMistake ? "mistake" : action;
}
