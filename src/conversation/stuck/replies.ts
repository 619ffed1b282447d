// A conversation as the replies of its turns, each with its calls and their results.
import type { RunCall } from "../../detect/stuck/step.ts";
import type { Step, ToolCall, ToolResult } from "../../dialect/tools.ts";
import { GATEWAY_BRIDGE, isGatewayMessage } from "../../openclaw/turns.ts";
import { BRIDGE, NOTE } from "../../reply/notice.ts";
import { takeCall } from "../batches.ts";

export interface AnsweredReply {
  calls: RunCall[];
  /** A note goes at the end of this one. */
  last: ToolResult;
}

/**
 * The last turn is the one under way, and may be empty. A turn ends when the person speaks, and at a reply without
 * calls, so a scheduled turn starts afresh whatever its prompt is. `kept` are calls from before the first step.
 */
export function turnsOf(steps: Step[], kept: ToolCall[] = []): AnsweredReply[][] {
  let turn: AnsweredReply[] = [];
  const turns = [turn];
  let open = [...kept];
  let reply: AnsweredReply | undefined;
  let hasAnswered = false;
  for (const { calls, results, text, isUser } of steps) {
    if (calls && text !== BRIDGE && text !== GATEWAY_BRIDGE) {
      // One reply may be several steps: its text, and then each call.
      if (reply) [open, reply] = [[], undefined];
      for (const call of calls) open.push(call);
      hasAnswered = open.length === 0;
    }
    for (const result of results ?? []) {
      const call = takeCall(open, result);
      if (!call) continue;
      if (!reply) {
        reply = { calls: [], last: result };
        turn.push(reply);
      }
      reply.calls.push({ name: call.name, args: call.args, result: result.text, isError: result.isError });
      reply.last = result;
    }
    if (isUser && (hasAnswered || !(text === NOTE || isGatewayMessage(text ?? "")))) {
      [turn, open, reply, hasAnswered] = [[], [], undefined, false];
      turns.push(turn);
    }
  }
  return turns;
}
