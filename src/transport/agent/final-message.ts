// The last message of a reply is the one that the gateway stores, delivers, and records the run by.
import { textIn } from "../../dialect/messages.ts";
import { type Json, listOf } from "../../json/json.ts";
import { isSilentReply, NO_RETRY_ERROR_CODE } from "../../openclaw/turns.ts";
import { answerIn, tidied } from "../../turn/tidy.ts";
import { type Ending, FAILURE_MESSAGE, isUnattended, type Turn } from "../../turn/turn.ts";

const withText = (message: Json, text: string): Json => ({ ...message, content: [{ type: "text", text }] });

/**
 * The message of a reply that the guard has cut or ended. A person's is left as it streamed, since the gateway fails a
 * streaming caller whose text shrinks. The hook that tidies a chat doesn't see a heartbeat's reply or a job's.
 */
export function finalMessage(message: Json, turn: Turn, ending: Ending | undefined): Json {
  const blocks = listOf(message?.content);
  const hasCalls = blocks.some((block) => block?.type === "toolCall");
  // With a call the turn goes on, and the next request is rebuilt by the notice.
  if (message?.stopReason === "aborted" || (hasCalls && !ending?.error)) return message;
  const text = textIn(blocks);
  if (ending?.isFailure) {
    const failure = { stopReason: "error", errorCode: NO_RETRY_ERROR_CODE, errorMessage: FAILURE_MESSAGE };
    return { ...withText(message, ending.error ? ending.text.trim() : tidied(text)), ...failure };
  }
  const answer = answerIn(text);
  return answer && (isUnattended(turn) || isSilentReply(answer)) ? withText(message, answer) : message;
}
