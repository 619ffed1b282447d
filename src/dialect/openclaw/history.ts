// Takes the loops out of the replies that the guard has cut, in the gateway's own form of a conversation.

import { type Json, listOf } from "../../json/json.ts";
import { hasNotice, hasRetryNotice, NOTICE_LINE } from "../../turn/notice.ts";
import { EXPLAINING, noteMessages, RESUMING } from "../../turn/retry-note.ts";
import { collapseCutReply, slotsAt } from "../history.ts";

const NO_COST = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
const NO_USAGE = { ...NO_COST, totalTokens: 0, cost: { ...NO_COST, total: 0 } };

/** Claude's thinking is valid only after the very messages that it was written after. */
export const signsThinking = (api: unknown): boolean => /bedrock/.test(String(api));

export const isSigned = ({ api, content }: Json): boolean =>
  signsThinking(api) && listOf(content).some((block) => block?.thinkingSignature);

/** A finished reply that the provider has no record of. */
export const ownReply = ({ api, provider, id }: Json, text: string): Json => ({
  role: "assistant",
  content: [{ type: "text", text }],
  api,
  provider,
  model: id,
  usage: structuredClone(NO_USAGE),
  stopReason: "stop",
  timestamp: Date.now(),
});

/** The exchange that asks again after `previous`. */
export const noteAfter = (previous: Json, model: Json): Json[] =>
  noteMessages(previous?.role === "assistant", signsThinking(model.api) ? EXPLAINING : RESUMING).map(
    ({ role, content: text }) =>
      role === "user"
        ? { role, content: [{ type: "text", text }], timestamp: previous?.timestamp ?? 0 }
        : ownReply(model, text),
  );

/** The note, and then the last attempt alone. */
function asLastAttempt(message: Json, previous: Json): Json[] {
  const at = message.content.findLastIndex((block: Json) => hasRetryNotice(block?.text));
  const [joined, ...content] = message.content.slice(at);
  const text = joined.text.split(NOTICE_LINE).at(-1).replace(/^\n\n/, "");
  const thoughts = content.findIndex((block: Json) => block?.type !== "thinking");
  if (text) content.splice(thoughts < 0 ? content.length : thoughts, 0, { ...joined, text });
  return [...noteAfter(previous, { ...message, id: message.model }), { ...message, content }];
}

/** A call's id may be followed by the id of its item in a response. */
const callIdOf = (id: Json): Json => (typeof id === "string" ? id.split("|")[0] : id);

/** OpenAI refuses the ids of a response that was aborted, and an item that lacks the reasoning before it. */
function asPlainText(message: Json): Json {
  const content = listOf(message.content)
    .filter((block) => block?.type !== "thinking" || isSigned(message))
    .map(({ textSignature: _, ...block }) =>
      block.type === "toolCall" ? { ...block, id: callIdOf(block.id) } : block,
    );
  collapseCutReply(slotsAt(content, "text"));
  return { ...message, content };
}

/** Returns other messages where it changes any. The given ones are the gateway's own state. */
export function collapsed(messages: Json[]): Json[] | undefined {
  const says = (message: Json, test: (text: unknown) => boolean): boolean =>
    message?.role === "assistant" && listOf(message.content).some((block) => test(block?.text));
  if (!messages.some((message) => says(message, hasNotice))) return undefined;
  const plainCalls = new Set<unknown>();
  return messages.flatMap((message, i) => {
    if (message?.role === "toolResult" && plainCalls.has(message.toolCallId))
      return { ...message, toolCallId: callIdOf(message.toolCallId) };
    if (!says(message, hasNotice)) return message;
    if (isSigned(message) && says(message, hasRetryNotice)) return asLastAttempt(message, messages[i - 1]);
    for (const block of message.content) if (block?.type === "toolCall") plainCalls.add(block.id);
    return asPlainText(message);
  });
}
