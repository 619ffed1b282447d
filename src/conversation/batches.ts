// Matches a conversation's results to their calls.

import type { Step, ToolCall, ToolResult } from "../dialect/tools.ts";
import type { Answered } from "../openclaw/calls.ts";
import { answerOf } from "../openclaw/calls.ts";

/** The results of the calls of one reply. */
export interface Batch {
  results: Answered[];
  /** Replies since: all of them, and those that ended a turn. Turns stop counting at the first signed reply. */
  laterReplies: number;
  laterTurns: number;
}

/** Some providers give calls no ids, or the same ones in every reply. */
export function takeCall(open: ToolCall[], { id, name }: ToolResult): ToolCall | undefined {
  const byId = id === undefined ? -1 : open.findIndex((call) => call.id === id);
  const index = byId >= 0 ? byId : open.findIndex((call) => !(id && call.id) && (!name || call.name === name));
  return index < 0 ? undefined : open.splice(index, 1)[0];
}

/** `recall` knows calls that the provider keeps, and that are therefore not in the request. */
export function batchesOf(steps: Step[], recall: (id: string) => ToolCall | undefined): Batch[] {
  const replies: { open: ToolCall[]; endsTurn: boolean; results: Answered[] }[] = [
    { open: [], endsTurn: false, results: [] },
  ];
  let unsigned = Number.POSITIVE_INFINITY;
  steps.forEach((step, index) => {
    // One reply may be several steps: its text, and then each call.
    if (step.calls && !steps[index - 1]?.calls) replies.push({ open: [], endsTurn: true, results: [] });
    const reply = replies.at(-1) as (typeof replies)[number];
    if (step.isSigned) unsigned = Math.min(unsigned, replies.length - 1);
    reply.open.push(...(step.calls ?? []));
    if (step.calls?.length) reply.endsTurn = false;
    for (const result of step.results ?? []) {
      const call = takeCall(reply.open, result) ?? recall(result.id ?? "") ?? { name: result.name };
      reply.results.push(answerOf(call, result));
    }
  });
  for (const reply of replies.slice(unsigned)) reply.endsTurn = false;
  let laterTurns = replies.filter(({ endsTurn }) => endsTurn).length;
  return replies.flatMap(({ endsTurn, results }, index) => {
    if (endsTurn) laterTurns--;
    return results.length > 0 ? { results, laterTurns, laterReplies: replies.length - 1 - index } : [];
  });
}
