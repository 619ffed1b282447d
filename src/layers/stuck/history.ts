// The latest moves of a turn, and how each new one stands to them.

import { isChange, isWait } from "./excuses.ts";
import { hasSameResult, likeness, type Move } from "./move.ts";
import { followRoutine } from "./routine.ts";

/** The longest cycle that is seen, in calls. */
const REMEMBERED_MOVES = 50;
/** From this likeness on, two calls that fail alike are one try, and two replies say the same. */
const NEARLY_EQUAL = 0.75;
/** So many checks after an edit are reruns, in whatever order they come. */
const CHECKS_AFTER_EDIT = 2;
/** A receipt or a status is no longer than this, and costs little to get again. */
const RECEIPT_CHARS = 500;

/** A rerun follows something new, and a wait follows a pause. Neither is progress, and neither is a fault. */
export type Standing = "new" | "repeat" | "rerun" | "wait";

export interface Entry {
  move: Move;
  isNew: boolean;
  standing: Standing;
  /** Shared by a move and all its repeats. */
  series: { first: Move; times: number; isExact: boolean };
  /** A repeat that healthy work makes too. */
  isDoubtful?: boolean;
  /** It went well, and had failed the last time. */
  gotThrough?: boolean;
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

/** A recipe is followed a second time, a list is looked up item by item, or one key is pressed again and again. */
function isDoubtful({ move, series }: Entry, lastTry: Entry | undefined, previous: Entry | undefined): boolean {
  if (series.times === 2 || !lastTry) return true;
  return lastTry === previous && !move.hasFailed && move.result.length <= RECEIPT_CHARS;
}

export function createHistory(): (move: Move) => Entry {
  const entries: Entry[] = [];
  const isChore = followRoutine();
  return (move) => {
    const at = entries.findLastIndex((earlier) => repeats(move, earlier.move));
    const earlier = entries[at];
    const lastTry = entries.findLast((other) => other.move.key === move.key);
    const series = earlier?.series ?? { first: move, times: 0, isExact: true };
    const entry: Entry = { move, isNew: !earlier, standing: "new", series };
    entries.push(entry);
    series.times++;
    const isRoutine = isChore(entries);
    if (earlier) {
      const since = entries.slice(at + 1);
      const isCheck = since.slice(-1 - CHECKS_AFTER_EDIT, -1).some((other) => other.isNew && isChange(other.move));
      entry.standing = isCheck || isRoutine ? "rerun" : since.some(waits) ? "wait" : "repeat";
      entry.isDoubtful = isDoubtful(entry, lastTry, entries.at(-2));
      series.isExact &&= move.key === earlier.move.key;
    } else entry.gotThrough = lastTry?.move.hasFailed && !move.hasFailed;
    if (entries.length > REMEMBERED_MOVES) entries.shift();
    return entry;
  };
}
