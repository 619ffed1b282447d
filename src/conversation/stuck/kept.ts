// After `previous_response_id` a request has only the newest results. The calls that they answer link it to its turn.
import { LRUCache } from "lru-cache";
import type { Step, ToolCall } from "../../dialect/tools.ts";
import { REMEMBERED } from "./judged.ts";
import type { AnsweredReply, EarlierSteps } from "./replies.ts";

export interface KeptTurns {
  /** What came before a request that opens with results. */
  before(steps: Step[], session?: string): EarlierSteps | undefined;
  /** Returns the listener for the calls in the response to a request, whose turn has these replies. */
  follow(steps: Step[], replies: AnsweredReply[], chars: number, session?: string): (call: ToolCall) => void;
}

const firstAnswered = (steps: Step[]): string =>
  steps.find(({ calls, results }) => calls || results)?.results?.[0]?.id ?? "";

/** Some servers number their calls, so an id alone may be another conversation's too. */
const keyOf = (session: string | undefined, id = ""): string => `${session} ${id}`;

export function createKeptTurns(): KeptTurns {
  const byCall = new LRUCache<string, EarlierSteps>(REMEMBERED);
  return {
    before: (steps, session) => byCall.get(keyOf(session, firstAnswered(steps))),
    follow(steps, replies, chars, session) {
      const answered = keyOf(session, firstAnswered(steps));
      if (replies.length === 0) byCall.purgeStale();
      // Without `last`, which would keep the request alive.
      const earlier: EarlierSteps = { replies: replies.map(({ id, calls }) => ({ id, calls })), calls: [] };
      return (call) => {
        if (!call.id) return;
        // The request has got through, and won't be sent again.
        if (earlier.calls.length === 0)
          for (const { id } of byCall.get(answered)?.calls ?? []) byCall.delete(keyOf(session, id));
        earlier.calls.push(call);
        byCall.set(keyOf(session, call.id), earlier, {
          size: (earlier.calls.length === 1 ? chars : 1) + call.args.length,
        });
      };
    },
  };
}
