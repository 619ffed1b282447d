import { orNothing } from "../util/errors.ts";
import { isAlive, keyOf, type ProcessIdentity } from "./identity.ts";

/** The tree is listed this often, since a child shows whose it is only while its parent lives. */
const LIST_EVERY_MS = 50;
/** What outlives KILL this long is stuck in the kernel, or is another user's. */
const GIVE_UP_MS = 2000;
/** A process that keeps forking and exiting can slip through one listing, so this many in a row must be empty. */
const EMPTY_LISTINGS = 3;

export interface Kill<Victim> {
  /** All that were sent a signal, the number that needed KILL, and those that outlived it. */
  signalled: Victim[];
  forced: number;
  survivors: Victim[];
}

interface KillOptions {
  /** Between TERM and KILL. */
  graceMs: number;
  /** Leaves alone, until the grace period ends, what a TERM handler starts in order to clean up. */
  letsCleanUp?: boolean;
  /** Skips TERM and the grace period. */
  isUrgent?: boolean;
}

/** Checks the start time first, since the PID may have been reused since it was listed. */
export const signal = (victim: ProcessIdentity, name: NodeJS.Signals): boolean =>
  victim.pid > 1 && isAlive(victim) && orNothing(() => process.kill(victim.pid, name)) === true;

/** Kills `atFirst`, and whatever `list` finds alive of the tree while it is dying. */
export async function killTree<Victim extends ProcessIdentity>(
  atFirst: Victim[],
  list: () => Victim[],
  { graceMs, letsCleanUp, isUrgent }: KillOptions,
): Promise<Kill<Victim>> {
  const signalled = new Map<string, Victim>();
  const forced = new Set<string>();
  let alive = atFirst;
  const dueAt = performance.now() + (isUrgent ? 0 : graceMs);
  for (let round = 0, empty = 0; empty < EMPTY_LISTINGS; round++) {
    const overdueMs = round === 0 && !isUrgent ? -1 : performance.now() - dueAt;
    for (const victim of alive) {
      const key = keyOf(victim);
      const isDue = overdueMs >= 0 || (!signalled.has(key) && (round === 0 || !letsCleanUp));
      if (!isDue || !signal(victim, overdueMs >= 0 ? "SIGKILL" : "SIGTERM")) continue;
      signalled.set(key, victim);
      if (overdueMs >= 0) forced.add(key);
      // A stopped process handles TERM only once it is continued (signal(7)).
      else signal(victim, "SIGCONT");
    }
    await new Promise((resolve) => setTimeout(resolve, LIST_EVERY_MS));
    alive = list();
    empty = alive.length === 0 ? empty + 1 : 0;
    if (overdueMs > GIVE_UP_MS) break;
  }
  return { signalled: [...signalled.values()], forced: forced.size, survivors: alive };
}
