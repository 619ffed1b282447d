import { orNothing } from "../util/errors.ts";
import type { ProcessIdentity } from "./identity.ts";
import { isAlive, keyOf } from "./identity.ts";

/** A child is best caught while its parent is still there to show whose it is. */
const LOOK_EVERY_MS = 50;
/** What outlives KILL this long is stuck in the kernel, or is another user's. */
const GIVE_UP_MS = 2000;
/** A process that hops from PID to PID can slip through one listing, so this many in a row must be empty. */
const EMPTY_LOOKS = 3;
const MAX_FREEZES = 20;

export interface Kill<Victim> {
  /** All that were sent a signal, the number that needed KILL, and those that outlived it. */
  signalled: Victim[];
  forced: number;
  survivors: Victim[];
}

interface KillOptions {
  /** Between TERM and KILL. */
  graceMs: number;
  /** What a handler of TERM starts, in order to clean up, is left alone until the grace is over. */
  letsCleanUp?: boolean;
  /** There is no time for TERM. */
  isUrgent?: boolean;
}

/** The PID may have passed to another process since it was listed. */
const signal = (victim: ProcessIdentity, name: NodeJS.Signals): boolean =>
  victim.pid > 1 && isAlive(victim) && orNothing(() => process.kill(victim.pid, name)) === true;

/** Stops a tree until it has no new members, since one that forks would refill every place that a kill frees. */
function freeze<Victim extends ProcessIdentity>(atFirst: Victim[], look: () => Victim[]): Victim[] {
  const stopped = new Map<string, Victim>();
  for (let round = 0, found = atFirst; found.length > 0 && round < MAX_FREEZES; round++) {
    for (const victim of found) {
      stopped.set(keyOf(victim), victim);
      signal(victim, "SIGSTOP");
    }
    // What is stopped must be killed, whatever goes wrong.
    found = (orNothing(look) ?? []).filter((victim) => !stopped.has(keyOf(victim)));
  }
  return [...stopped.values()];
}

/** Ends `atFirst`, and whatever `look` finds alive of the tree while it is dying. */
export async function killTree<Victim extends ProcessIdentity>(
  atFirst: Victim[],
  look: () => Victim[],
  { graceMs, letsCleanUp, isUrgent }: KillOptions,
): Promise<Kill<Victim>> {
  const signalled = new Map<string, Victim>();
  const forced = new Set<string>();
  let alive = isUrgent ? freeze(atFirst, look) : atFirst;
  const dueAt = performance.now() + (isUrgent ? 0 : graceMs);
  for (let round = 0, empty = 0; empty < EMPTY_LOOKS; round++) {
    const overdueMs = round === 0 && !isUrgent ? -1 : performance.now() - dueAt;
    for (const victim of alive) {
      const key = keyOf(victim);
      const isDue = overdueMs >= 0 || (!signalled.has(key) && (round === 0 || !letsCleanUp));
      if (!isDue || !signal(victim, overdueMs >= 0 ? "SIGKILL" : "SIGTERM")) continue;
      signalled.set(key, victim);
      if (overdueMs >= 0) forced.add(key);
      // A stopped process must wake to hear it.
      else signal(victim, "SIGCONT");
    }
    await new Promise((resolve) => setTimeout(resolve, LOOK_EVERY_MS));
    alive = look();
    empty = alive.length === 0 ? empty + 1 : 0;
    if (overdueMs > GIVE_UP_MS) break;
  }
  return { signalled: [...signalled.values()], forced: forced.size, survivors: alive };
}
