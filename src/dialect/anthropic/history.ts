import { type Json, listOf } from "../../json.ts";
import { hasNotice, hasRetryNotice } from "../../stream/notice.ts";
import { collapseCutReply, contentSlots } from "../history.ts";
import { noteAfter } from "../turns.ts";

const isSigned = (block: Json): boolean =>
  block?.type === "redacted_thinking" || (block?.type === "thinking" && Boolean(block.signature));

/**
 * Signed thinking is valid only after the very messages that it was written after. So a reply whose second attempt
 * thought goes back as the model saw it: the note, then that attempt alone.
 */
function asItWasAsked(message: Json, previous: Json): Json[] {
  const blocks = listOf(message.content);
  const start = blocks.findLastIndex((block) => hasRetryNotice(block?.text)) + 1;
  if (start === 0 || !blocks.slice(start).some(isSigned)) return [];
  message.content = blocks.slice(start);
  return noteAfter(previous);
}

/** Thinking that was cut never got its signature, and the API refuses it. */
function dropCutThinking(message: Json): boolean {
  const blocks = listOf(message.content);
  const notice = blocks.findLastIndex((block) => hasNotice(block?.text));
  const kept = blocks.filter((block, i) => i > notice || block?.type !== "thinking" || isSigned(block));
  if (kept.length < blocks.length) message.content = kept;
  return kept.length < blocks.length;
}

export function collapseHistory(body: Json): boolean {
  if (!Array.isArray(body.messages)) return false;
  let hasChanged = false;
  body.messages = body.messages.flatMap((message: Json, i: number, all: Json[]) => {
    if (message?.role !== "assistant") return [message];
    const note = asItWasAsked(message, all[i - 1]);
    const hasDropped = dropCutThinking(message);
    const collapsed = collapseCutReply(contentSlots(message));
    hasChanged ||= note.length > 0 || hasDropped || collapsed.length > 0;
    return [...note, message];
  });
  return hasChanged;
}
