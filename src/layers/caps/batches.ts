// A conversation's results, reply by reply, with how long ago each came.
import { type Answered, answerOf } from "../../openclaw/calls.ts";
import type { Step } from "../../turn/steps.ts";

/** The results of the calls of one reply. */
export interface Batch {
  results: Answered[];
  /** Replies since: all of them, and those that ended a turn. Turns stop counting at the first signed reply. */
  laterReplies: number;
  laterTurns: number;
}

export function batchesOf(steps: Step[]): Batch[] {
  const firstSigned = steps.findIndex(({ isSigned }) => isSigned);
  const endsTurn = steps.map(({ calls }, at) => calls.length === 0 && (firstSigned < 0 || at < firstSigned));
  let laterTurns = endsTurn.filter(Boolean).length;
  return steps.flatMap(({ calls }, at) => {
    if (endsTurn[at]) laterTurns--;
    const results = calls.flatMap((call) => (call.result ? answerOf(call, call.result) : []));
    return results.length > 0 ? { results, laterTurns, laterReplies: steps.length - 1 - at } : [];
  });
}
