// Ends a command and all that it started. A process group of its own would be simpler, but would take the command off
// its terminal and out of reach of whoever kills this program's group, and `setsid` leaves a group anyway.
import { spawnSync } from "node:child_process";
import { orNothing } from "../../../src/errors.ts";
import { listFolder, readStat, readText } from "../../../src/system/proc.ts";

/** Time to remove temporary files and release locks between SIGTERM and SIGKILL. */
const GRACE_MS = 2000;
/** A process that SIGKILL hasn't ended by now is stuck in the kernel, or not ours to kill. */
const GIVE_UP_MS = GRACE_MS + 3000;
const POLL_MS = 50;

interface Row {
  pid: number;
  parent: number;
  /** Differs for a later process with the same PID. */
  identity: string;
}

/** The name of a variable that the tree inherits, and by which its orphans are known. Nested runs each add their own. */
export const newMark = (): string => `SAFE_EXEC_TREE_${process.pid}_${Date.now()}`;

function rowsFromProc(): Row[] {
  return listFolder("/proc").flatMap((name) => {
    const stat = /^\d+$/.test(name) ? readStat(`/proc/${name}`) : undefined;
    return stat ? [{ pid: Number(name), parent: stat.ppid, identity: `${name} ${stat.startTicks}` }] : [];
  });
}

function rowsFromPs(): Row[] {
  const { stdout } = spawnSync("/bin/ps", ["-A", "-o", "pid=,ppid=,stat=,lstart="], { encoding: "utf8" });
  return [...(stdout ?? "").matchAll(/^\s*(\d+)\s+(\d+)\s+[^Z\s]\S*\s+(.*)$/gm)].map(([, pid, parent, start]) => ({
    pid: Number(pid),
    parent: Number(parent),
    identity: `${pid} ${start}`,
  }));
}

/** The living members. `known` remembers them, since a child loses its parent as the tree is ended. */
function members(root: number | undefined, mark: string, known: Set<string>): Row[] {
  const rows = process.platform === "linux" ? rowsFromProc() : rowsFromPs();
  const found = new Set(
    rows.filter(
      ({ pid, identity }) =>
        pid === root || known.has(identity) || readText(`/proc/${pid}/environ`)?.includes(`${mark}=`),
    ),
  );
  for (const member of found) {
    known.add(member.identity);
    for (const row of rows) if (row.parent === member.pid) found.add(row);
  }
  return [...found];
}

/** It may have just ended, or be another user's and so end up among the survivors. */
const send = (pid: number, signal: NodeJS.Signals): void => void orNothing(() => process.kill(pid, signal));

/** Returns the PIDs of those that could not be ended. */
export async function endTree(root: number, mark: string): Promise<number[]> {
  if (process.platform === "win32") {
    return spawnSync("taskkill", ["/pid", String(root), "/t", "/f"]).status === 0 ? [] : [root];
  }
  const known = new Set<string>();
  const began = performance.now();
  let living = members(root, mark, known);
  // Only once, so that what a handler starts in order to clean up may finish. A stopped process must wake to hear it.
  for (const signal of ["SIGTERM", "SIGCONT"] as const) for (const { pid } of living) send(pid, signal);
  while (living.length > 0 && performance.now() - began < GIVE_UP_MS) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    living = members(undefined, mark, known);
    if (performance.now() - began < GRACE_MS) continue;
    for (const { pid } of living) send(pid, "SIGKILL");
  }
  return members(undefined, mark, known).map(({ pid }) => pid);
}
