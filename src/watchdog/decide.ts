// What a process that breaks a rule gets. Every reason to leave it is here.

import type { Reprieve } from "../events/host.ts";
import type { Mode } from "../mode.ts";
import type { Rules } from "../settings/watchdog.ts";
import type { Finding } from "./runaways.ts";
import type { HostLoad } from "./sample.ts";

export interface Situation {
  host: HostLoad;
  rules: Rules;
  mode: Mode;
  /** These two are looked into only before a kill. */
  hasMistake?: boolean;
  lacksNote?: boolean;
}

export type Decision = "kill" | "observe" | Reprieve;

export function decide({ process, evidence, rule, seconds }: Finding, situation: Situation): Decision {
  const { host, rules, mode, hasMistake, lacksNote } = situation;
  if (process.spared) return process.spared;
  if (evidence.isPartial) return "no-evidence";
  if ((rule === "poison-pill" ? rules.poisonPill : rules.memoryLeak).action === "report") return "setting";
  const isMemoryShort = (host.memory ?? 0) >= rules.redline.memoryPercent;
  if (process.heavy && seconds < rules.heavyWork.seconds && !isMemoryShort) return "heavy-work";
  if (mode !== "on") return "observe";
  return hasMistake ? "mistake" : lacksNote ? "no-note" : "kill";
}
