import { execaSync } from "execa";
import { listOf, tryParse } from "../../src/json/json.ts";
import { canWatch, WATCHDOG_BUNDLE } from "../../src/watchdog/launch.ts";
import type { LeftBehind } from "../../src/watchdog/left-behind.ts";
import { leftBehindText } from "../../src/watchdog/left-behind.ts";
import { packagePath } from "../bundle.ts";
import type { Check } from "./section.ts";
import { info } from "./section.ts";

const MAX_SHOWN = 10;
const TIMEOUT_MS = 15_000;

/** Runs the watchdog's program, since only that can tell which processes an agent started. */
function leftBehindBy(state: string): LeftBehind[] {
  if (!canWatch(process.platform)) return [];
  const args = [packagePath("dist", "runtime", WATCHDOG_BUNDLE), state, "--left-behind"];
  return listOf(tryParse(execaSync(process.execPath, args, { reject: false, timeout: TIMEOUT_MS }).stdout));
}

export const checkLeftBehind: Check = ({ state }) => {
  const facts = leftBehindBy(state).sort((a, b) => b.rssMb - a.rssMb);
  const remarks = facts.slice(0, MAX_SHOWN).map((tree) => info(leftBehindText(tree)));
  if (facts.length > MAX_SHOWN)
    remarks.push(info(`and ${facts.length - MAX_SHOWN} more`, "Run: llm-stream-guard watchdog --once"));
  return { name: "leftBehind", title: "Left running by the agent's finished commands", facts, remarks };
};
