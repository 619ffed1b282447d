// What the dialects' lists of messages have in common.
import { type Json, listOf } from "../json/json.ts";
import type { Exchange } from "../turn/retry-note.ts";
import { noteMessages } from "../turn/retry-note.ts";

/** The exchange that asks again after `previous`, in the role-and-content form. */
export const noteAfter = (previous: Json, words?: Exchange): Json[] =>
  noteMessages(previous?.role === "assistant", words);

export function appendNote(messages: Json, words?: Exchange): boolean {
  if (!Array.isArray(messages)) return false;
  messages.push(...noteAfter(messages.at(-1), words));
  return true;
}

export const textIn = (content: Json): string =>
  typeof content === "string"
    ? content
    : listOf(content)
        .filter((part) => typeof part?.text === "string")
        .map((part) => part.text)
        .join("\n");

/** The text of each of the user's messages, and "" for each other message. */
export const userTextsIn = (messages: Json, contentKey = "content"): string[] =>
  listOf(messages).map((message) => (message?.role === "user" ? textIn(message[contentKey]) : ""));
