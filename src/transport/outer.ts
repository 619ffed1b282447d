// A request may pass two transports: the gateway's Agent, and then fetch. It is decided on, edited and judged once.
import type { Reply } from "../turn/reply.ts";
import type { Turn } from "../turn/turn.ts";

/** What the outer transport tells the inner one of the request that it is sending. */
export interface OuterRequest {
  /** The layers have already decided that its request is to be sent. */
  turn: Turn;
  /** Whether they have edited it too. */
  isEdited: boolean;
  /** The outer transport is asking again after a cut of its own, and goes on judging the reply. */
  isRetry: boolean;
  /** The inner transport sees more of a reply, so it takes the reply over. */
  takeOver(reply: Reply): void;
}
