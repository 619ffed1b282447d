import { setTimeout as sleep } from "node:timers/promises";
import { orNothing } from "../../src/errors.ts";
import { isAlive } from "../../src/system/identity.ts";
import type { Kill } from "../../src/watchdog/incident.ts";
import { type AgentProcess, keyOf } from "../../src/watchdog/sample.ts";
import { trackVictims } from "../../src/watchdog/victims.ts";

/** A child is best caught while its parent is still there to show whose it is. */
const LOOK_EVERY_MS = 50;
/** What outlives KILL this long is stuck in the kernel, or is another user's. */
const GIVE_UP_MS = 2000;
/** A process that hops from PID to PID can slip through one listing, so this many in a row must be empty. */
const EMPTY_LOOKS = 3;

/** The PID may have passed to another process since it was listed. */
function signal(target: AgentProcess, name: NodeJS.Signals): boolean {
  return target.pid > 1 && isAlive(target) && orNothing(() => process.kill(target.pid, name)) === true;
}

/** Ends `culprit` and its tree. `atFirst` and `look()` are the agent's processes, a moment ago and now. */
export async function killTree(
  culprit: AgentProcess,
  atFirst: AgentProcess[],
  look: () => AgentProcess[],
  graceMs: number,
): Promise<Kill> {
  const victimsAmong = trackVictims(culprit, atFirst);
  const signalled = new Map<string, AgentProcess>();
  const forced = new Set<string>();
  const began = performance.now();
  let alive = victimsAmong(atFirst);
  for (let round = 0, empty = 0; empty < EMPTY_LOOKS; round++) {
    const overdueMs = round === 0 ? -1 : performance.now() - began - graceMs;
    for (const victim of alive) {
      const key = keyOf(victim);
      const isDue = overdueMs >= 0 || !signalled.has(key);
      if (!isDue || !signal(victim, overdueMs >= 0 ? "SIGKILL" : "SIGTERM")) continue;
      signalled.set(key, victim);
      if (overdueMs >= 0) forced.add(key);
    }
    await sleep(LOOK_EVERY_MS);
    alive = victimsAmong(look());
    empty = alive.length === 0 ? empty + 1 : 0;
    if (overdueMs > GIVE_UP_MS) break;
  }
  return { signalled: [...signalled.values()], forced: forced.size, survivors: alive.length };
}
