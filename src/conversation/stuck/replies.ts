// A conversation as the replies of its turns, each with its calls and their results.
import type { RunCall } from "../../detect/stuck/step.ts";
import type { Step, ToolCall, ToolResult } from "../../dialect/tools.ts";
import { carriesImages, GATEWAY_BRIDGE, isGatewayMessage } from "../../openclaw/turns.ts";
import { isOwnWords } from "../../reply/note.ts";
import { takeCall } from "../batches.ts";

export interface AnsweredReply {
  /** That of its first call. */
  id?: string;
  calls: RunCall[];
  /** A note goes at the end of this one. */
  last?: ToolResult;
}

/** What a request leaves out because the provider keeps it: the turn so far, and the calls that it answers. */
export interface EarlierSteps {
  replies: AnsweredReply[];
  calls: ToolCall[];
}

/** Images are not compared, so a step that got one is taken for new, whatever its text. `place` tells them apart. */
export const imageAt = (place: number): RunCall => ({ name: "image", result: `image ${place}` });

/**
 * The last turn is the one under way, and may be empty. A turn ends when the person speaks, and at a reply without
 * calls, so a scheduled turn starts afresh whatever its prompt is.
 */
export function turnsOf(steps: Step[], earlier?: EarlierSteps): AnsweredReply[][] {
  let turn = [...(earlier?.replies ?? [])];
  const turns = [turn];
  let open = [...(earlier?.calls ?? [])];
  let reply: AnsweredReply | undefined;
  let hasImage = false;
  let hasAnswered = false;

  function closeReply(): void {
    if (!reply) return;
    // A result without any text is not among the results.
    if (hasImage || open.length > 0) reply.calls.push(imageAt(turn.length));
    turn.push(reply);
    reply = undefined;
    open = [];
    hasImage = false;
  }

  for (const { calls, results, text, isUser } of steps) {
    if (results) {
      reply ??= open.length > 0 ? { id: open[0]?.id, calls: [] } : undefined;
      for (const result of results) {
        const call = takeCall(open, result);
        if (!call || !reply) continue;
        reply.calls.push({ name: call.name, args: call.args, result: result.text, isError: result.isError });
        reply.last = result;
        hasImage ||= result.hasImage === true;
      }
    }
    if (calls && !isOwnWords(text) && text !== GATEWAY_BRIDGE) {
      // One reply may be several steps: its text, and then each call.
      closeReply();
      for (const call of calls) open.push(call);
      hasAnswered = open.length === 0;
    } else if (isUser && !hasAnswered && (isOwnWords(text) || isGatewayMessage(text ?? ""))) {
      hasImage ||= carriesImages(text ?? "");
    } else if (isUser) {
      closeReply();
      [turn, open, hasAnswered] = [[], [], false];
      turns.push(turn);
    }
  }
  closeReply();
  return turns;
}
