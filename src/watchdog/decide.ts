// What a process that breaks a rule gets. Every reason to leave it is here.

import type { Reprieve } from "../events/host.ts";
import type { Rules } from "../settings/watchdog.ts";
import type { Mode } from "../util/mode.ts";
import { settingsOf } from "./margins.ts";
import type { Finding } from "./rules.ts";
import type { HostLoad } from "./sample.ts";

export interface Situation {
  host: HostLoad;
  rules: Rules;
  mode: Mode;
  /** In the settings file. It is looked for only before something is done. */
  hasMistake?: boolean;
}

export type Decision = "kill" | "contain" | "would-kill" | "would-contain" | Reprieve;

function deserved(finding: Finding, { host, rules }: Situation): "kill" | "contain" | Reprieve {
  const { process, evidence, rule, seconds, cpuSeconds, waste, danger } = finding;
  const { action } = settingsOf(rule, rules);
  if (process.spared) return process.spared;
  if (evidence.isPartial && action !== "contain") return "no-evidence";
  if (action === "report") return "setting";
  if (danger) return danger.isBuild ? "heavy-work" : "kill";
  if (evidence.isPartial) return "contain";

  const hasTimeLeft = Boolean(process.heavy) && seconds < rules.heavyWork.seconds;
  // `kill` goes by each process's own I/O. What only its command shows is less sure.
  if (action === "kill" && (waste || !evidence.isOfCommand)) {
    return hasTimeLeft && (host.memory ?? 0) < rules.redline.memoryPercent ? "heavy-work" : "kill";
  }
  const isSpent = rule === "poison-pill" && (waste || cpuSeconds >= rules.poisonPill.killAfterSeconds);
  return isSpent && !hasTimeLeft ? "kill" : "contain";
}

export function decide(finding: Finding, situation: Situation): Decision {
  const action = deserved(finding, situation);
  if (action !== "kill" && action !== "contain") return action;
  if (situation.mode !== "on") return `would-${action}`;
  return situation.hasMistake ? "mistake" : action;
}
