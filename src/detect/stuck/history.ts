// The latest actions of a turn, and how each new one stands to them.
import { type Action, likeness } from "./action.ts";
import { isChange, isWait } from "./excuses.ts";
import { isSameResult } from "./results.ts";

/** The longest cycle that is seen, in calls. */
const REMEMBERED_ACTIONS = 50;
/** From this likeness on, two calls that fail alike are one try, and two replies say the same. */
const NEARLY_EQUAL = 0.7;

/** A rerun follows a new edit, and a wait follows a pause. Neither is progress, and neither is a fault. */
export type Standing = "new" | "repeat" | "rerun" | "wait";

export interface Entry {
  action: Action;
  standing: Standing;
  /** Shared by an action and all its repeats. */
  series: { first: Action; times: number; isExact: boolean };
  waits?: boolean;
}

function repeats(action: Action, earlier: Action): boolean {
  if (action.name !== earlier.name) return false;
  if (action.key === earlier.key) return isSameResult(action.result, earlier.result);
  const mayVary = action.name === undefined || (action.hasFailed && earlier.hasFailed);
  return mayVary && isSameResult(action.result, earlier.result) && likeness(action, earlier) >= NEARLY_EQUAL;
}

function waits(entry: Entry): boolean {
  entry.waits ??= isWait(entry.action);
  return entry.waits;
}

export function createHistory(): (action: Action) => Entry {
  const entries: Entry[] = [];
  return (action) => {
    const at = entries.findLastIndex((earlier) => repeats(action, earlier.action));
    const earlier = entries[at];
    const entry: Entry = {
      action,
      standing: "new",
      series: earlier?.series ?? { first: action, times: 0, isExact: true },
    };
    entries.push(entry);
    entry.series.times++;
    if (earlier) {
      const since = entries.slice(at + 1);
      const isRerun = since.slice(0, -1).some((other) => other.standing === "new" && isChange(other.action));
      entry.standing = isRerun ? "rerun" : since.some(waits) ? "wait" : "repeat";
      entry.series.isExact &&= action.key === earlier.action.key;
    }
    if (entries.length > REMEMBERED_ACTIONS) entries.shift();
    return entry;
  };
}
