// The latest moves of a turn, and how each new one stands to them.

import { isChange, isWait } from "./excuses.ts";
import { hasSameResult, likeness, type Move } from "./move.ts";

/** The longest cycle that is seen, in calls. */
const REMEMBERED_MOVES = 50;
/** From this likeness on, two calls that fail alike are one try, and two replies say the same. */
const NEARLY_EQUAL = 0.75;
/** So many checks after an edit are reruns. Four more may repeat before that makes a run stuck. */
const CHECKS_AFTER_EDIT = 2;

/** A rerun follows a new edit, and a wait follows a pause. Neither is progress, and neither is a fault. */
export type Standing = "new" | "repeat" | "rerun" | "wait";

export interface Entry {
  move: Move;
  standing: Standing;
  /** Shared by a move and all its repeats. */
  series: { first: Move; times: number; isExact: boolean };
  waits?: boolean;
}

function repeats(move: Move, earlier: Move): boolean {
  if (move.name !== earlier.name) return false;
  if (move.key === earlier.key) return hasSameResult(move, earlier);
  const mayVary = move.name === undefined || (move.hasFailed && earlier.hasFailed);
  return mayVary && hasSameResult(move, earlier) && likeness(move, earlier) >= NEARLY_EQUAL;
}

function waits(entry: Entry): boolean {
  entry.waits ??= isWait(entry.move);
  return entry.waits;
}

export function createHistory(): (move: Move) => Entry {
  const entries: Entry[] = [];
  return (move) => {
    const at = entries.findLastIndex((earlier) => repeats(move, earlier.move));
    const earlier = entries[at];
    const entry: Entry = {
      move,
      standing: "new",
      series: earlier?.series ?? { first: move, times: 0, isExact: true },
    };
    entries.push(entry);
    entry.series.times++;
    if (earlier) {
      const since = entries.slice(at + 1);
      const isRerun = since
        .slice(-1 - CHECKS_AFTER_EDIT, -1)
        .some((other) => other.standing === "new" && isChange(other.move));
      entry.standing = isRerun ? "rerun" : since.some(waits) ? "wait" : "repeat";
      entry.series.isExact &&= move.key === earlier.move.key;
    }
    if (entries.length > REMEMBERED_MOVES) entries.shift();
    return entry;
  };
}
