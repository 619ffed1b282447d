// A routine does the same chores for one new thing after another: the same clicks for each form, the same checks for
// each edit. It is known by its beat: a new call, and then the very calls that followed an earlier one to that tool.
import { isChange } from "./excuses.ts";
import { hasSameResult, type Move } from "./move.ts";

interface Beat {
  move: Move;
  isNew: boolean;
  /** The same object for a move and its repeats. */
  series: object;
}

/** To fail as an earlier call did is nothing new. */
const standsInFor = (lead: Move, earlier: Move): boolean =>
  lead.name === earlier.name && !(lead.hasFailed && hasSameResult(lead, earlier));

/** How far back each move lies that may have led the round before this one. */
function lengthsUpTo(at: number, moves: Beat[]): number[] {
  const lead = (moves[at] as Beat).move;
  return moves.slice(0, at).flatMap(({ isNew, move }, index) => (isNew && standsInFor(lead, move) ? at - index : []));
}

/** The function takes the latest moves each time that one is added, and says whether that one is a chore. */
export function followRoutine(): (moves: Beat[]) => boolean {
  let lead: Move | undefined;
  let chores = 0;
  /** The lengths of a round that fit all the moves since the lead. */
  let lengths: number[] | undefined;
  return (moves) => {
    const last = moves.length - 1;
    const { move, isNew, series } = moves[last] as Beat;
    if (isNew) {
      [lead, chores] = [move, 0];
      lengths = undefined;
      return false;
    }
    chores++;
    lengths ??= lengthsUpTo(last - 1, moves);
    // A round that is over needs a new lead.
    lengths = lengths.filter((length) => length > chores && moves[last - length]?.series === series);
    if (lengths.length === 0 || lead?.name === undefined) return false;
    // Only a change is a reason to try what has failed.
    return !move.hasFailed || isChange(lead);
  };
}
