// Ends a command and all that it started. A process group of its own would be simpler, but would take the command off
// its terminal and out of reach of whoever kills this program's group, and `setsid` leaves a group anyway.
import { spawnSync } from "node:child_process";
import { keyOf } from "../../../src/system/identity.ts";
import { killTree } from "../../../src/system/kill.ts";
import { variableIn } from "../../../src/system/proc.ts";
import type { RunningProcess } from "../../../src/system/table.ts";
import { runningProcesses } from "../../../src/system/table.ts";

/** Time to remove temporary files and release locks between SIGTERM and SIGKILL. */
const GRACE_MS = 2000;

/** The name of a variable that the tree inherits, and by which its orphans are known. Nested runs each add their own. */
export const newTreeVariable = (): string => `SAFE_EXEC_TREE_${process.pid}_${Date.now()}`;

/** The living members. `known` remembers them, since a child loses its parent as the tree is ended. */
function members(root: number | undefined, mark: string, known: Set<string>): RunningProcess[] {
  const all = runningProcesses();
  const found = new Set(
    all.filter((one) => one.pid === root || known.has(keyOf(one)) || variableIn(one.environment(), mark)),
  );
  for (const member of found) {
    known.add(keyOf(member));
    for (const one of all) if (one.ppid === member.pid) found.add(one);
  }
  return [...found];
}

/** Returns the PIDs of those that could not be ended. */
export async function endTree(root: number, mark: string): Promise<number[]> {
  if (process.platform === "win32") {
    return spawnSync("taskkill", ["/pid", String(root), "/t", "/f"]).status === 0 ? [] : [root];
  }
  const known = new Set<string>();
  const look = (): RunningProcess[] => members(undefined, mark, known);
  const { survivors } = await killTree(members(root, mark, known), look, { graceMs: GRACE_MS, letsCleanUp: true });
  return survivors.map(({ pid }) => pid);
}
