// What the dialects' lists of messages have in common.
import { type Json, listOf } from "../json.ts";

// The note comes as an exchange of its own. Mistral and many chat templates refuse a user message right after a user
// or tool message, and this way nothing that was in the request is edited. Histories are rebuilt with these words,
// and signed thinking is bound to them, so they must never change.
export const BRIDGE = "(My reply fell into a loop and was stopped.)";
export const NOTE =
  "LLM Stream Guard stopped your last reply because it kept repeating itself. No tool call in it was run. " +
  "Give that reply again from the start, or make the tool call again, without repeating yourself. " +
  "Don't mention this note.";

/** The exchange that asks again after `previous`, in the role-and-content form. */
export const noteAfter = (previous: Json): Json[] => [
  ...(previous?.role === "assistant" ? [] : [{ role: "assistant", content: BRIDGE }]),
  { role: "user", content: NOTE },
];

export function appendNote(messages: Json): boolean {
  if (!Array.isArray(messages)) return false;
  messages.push(...noteAfter(messages.at(-1)));
  return true;
}

const textOf = (content: Json): string =>
  typeof content === "string"
    ? content
    : listOf(content)
        .flatMap((part) => (typeof part?.text === "string" ? part.text : []))
        .join("\n");

/** The user's latest words. The gateway may follow them with a message of context, so a run of messages is one. */
export function latestPrompt(messages: Json, contentKey = "content"): string {
  const texts = listOf(messages).map((message) => (message?.role === "user" ? textOf(message[contentKey]) : ""));
  const last = texts.findLastIndex(Boolean);
  return texts.slice(texts.findLastIndex((text, i) => i < last && !text) + 1, last + 1).join("\n");
}
