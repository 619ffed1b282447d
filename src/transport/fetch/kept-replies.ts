// After `previous_response_id` a request has only the newest results. The calls that they answer link it to its turn.
import { LRUCache } from "lru-cache";
import type { Message, ToolCall } from "../../turn/message.ts";

/** A call's result comes with the next request. `maxSize` counts the characters of their arguments. */
const REMEMBERED = { max: 2000, maxSize: 2_000_000 };

/** A reply that the provider keeps: its turn, its place in that turn, and its calls. */
export interface KeptReply {
  turnId: string;
  index: number;
  calls: ToolCall[];
}

/** Some servers number their calls, so an id alone may be another conversation's too. */
const keyOf = (session: string | undefined, callId: string | undefined): string => `${session} ${callId}`;

export class KeptReplies {
  private readonly byCall = new LRUCache<string, KeptReply>(REMEMBERED);

  /** The reply that a request answers, if the request opens with results. */
  before(messages: Message[], session?: string): KeptReply | undefined {
    const result = messages.find(({ calls, results }) => calls || results)?.results?.[0];
    return result && this.byCall.get(keyOf(session, result.id));
  }

  add(reply: KeptReply, call: ToolCall, session?: string): void {
    reply.calls.push(call);
    this.byCall.set(keyOf(session, call.id), reply, { size: String(call.args).length + 1 });
  }
}
