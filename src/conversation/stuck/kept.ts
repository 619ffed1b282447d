// After `previous_response_id` a request has only the newest results. The calls that they answer link it to its turn.
import { LRUCache } from "lru-cache";
import type { Step, ToolCall } from "../../dialect/tools.ts";
import { REMEMBERED } from "./judged.ts";
import type { AnsweredReply, EarlierSteps } from "./replies.ts";

export interface KeptTurns {
  /** What came before a request that opens with results. */
  before(steps: Step[]): EarlierSteps | undefined;
  /** Returns the listener for the calls in the response to a request, whose turn has these replies. */
  follow(steps: Step[], replies: AnsweredReply[], chars: number): (call: ToolCall) => void;
}

const firstAnswered = (steps: Step[]): string =>
  steps.find(({ calls, results }) => calls || results)?.results?.[0]?.id ?? "";

export function createKeptTurns(): KeptTurns {
  const byCall = new LRUCache<string, EarlierSteps>(REMEMBERED);
  return {
    before: (steps) => byCall.get(firstAnswered(steps)),
    follow(steps, replies, chars) {
      const answered = firstAnswered(steps);
      // Without `last`, which would keep the request alive.
      const earlier: EarlierSteps = { replies: replies.map(({ id, calls }) => ({ id, calls })), calls: [] };
      return (call) => {
        if (!call.id) return;
        // The request has got through, and won't be sent again.
        for (const { id = "" } of byCall.get(answered)?.calls ?? []) byCall.delete(id);
        earlier.calls.push(call);
        byCall.set(call.id, earlier, { size: (earlier.calls.length === 1 ? chars : 1) + call.args.length });
      };
    },
  };
}
