// Decides what happens to a process that breaks a rule. Every reason to leave one running is in this file.
import type { Reprieve } from "../events/kinds/host.ts";
import type { Rules } from "../settings/watchdog.ts";
import type { Mode } from "../util/mode.ts";
import type { Finding } from "./rules.ts";
import type { HostLoad } from "./sample.ts";

/** The owner hears of a contained spinner after this much CPU time, or halfway to its kill if that is sooner. */
const WARN_AFTER_SECONDS = 600;

export interface Situation {
  host: HostLoad;
  rules: Rules;
  mode: Mode;
  /** The settings file has a mistake. This is checked only before the watchdog acts. */
  hasMistake?: boolean;
}

/** `warn` keeps it contained, and tells the owner. */
export type Decision = "kill" | "contain" | "warn" | "would-kill" | "would-contain" | Reprieve;

const SECTIONS = {
  "poison-pill": "poisonPill",
  "memory-leak": "memoryLeak",
  "out-of-memory": "outOfMemory",
  "disk-full": "diskFull",
  "process-limit": "processLimit",
} as const;

function actionByRule(finding: Finding, { host, rules }: Situation): "kill" | "contain" | Reprieve {
  const { process, evidence, rule, seconds, cpuSeconds, isWaste, danger } = finding;
  const { action } = rules[SECTIONS[rule]];
  if (process.spared) return process.spared;
  if (evidence.isLeftover && action !== "report") return "contain";
  if (evidence.isIncomplete && action !== "contain") return "no-evidence";
  if (action === "report") return "setting";
  if (danger) return danger.isBuild ? "heavy-work" : "kill";
  if (evidence.isIncomplete) return "contain";

  const hasTimeLeft = Boolean(process.heavy) && seconds < rules.heavyWork.seconds;
  // `action: "kill"` needs the process's own I/O counters as evidence. A command-wide finding is less certain.
  if (action === "kill" && (isWaste || !evidence.isCommandWide)) {
    return hasTimeLeft && (host.memory ?? 0) < rules.redline.memoryPercent ? "heavy-work" : "kill";
  }
  const isOutOfTime = rule === "poison-pill" && (isWaste || cpuSeconds >= rules.poisonPill.killAfterSeconds);
  return isOutOfTime && !hasTimeLeft ? "kill" : "contain";
}

export function decide(finding: Finding, situation: Situation): Decision {
  const action = actionByRule(finding, situation);
  if (action !== "kill" && action !== "contain") return action;
  if (situation.mode !== "on") return `would-${action}`;
  if (situation.hasMistake) return "mistake";
  const warnAfterSeconds = Math.min(WARN_AFTER_SECONDS, situation.rules.poisonPill.killAfterSeconds / 2);
  const isOverdue = finding.rule === "poison-pill" && finding.cpuSeconds >= warnAfterSeconds;
  return action === "contain" && isOverdue ? "warn" : action;
}
