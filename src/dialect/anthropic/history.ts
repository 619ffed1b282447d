import { type Json, listOf } from "../../json/json.ts";
import { hasNotice, hasReasoningNotice, hasRetryNotice } from "../../turn/notice.ts";
import { EXPLAINING } from "../../turn/retry-note.ts";
import { collapseCutReply, contentSlots } from "../history.ts";
import { noteAfter } from "../messages.ts";
import { isSigned } from "./tools.ts";

/**
 * Signed thinking is valid only after the very messages that it was written after. So a reply whose second attempt
 * thought goes back as the model saw it: the note, then that attempt alone.
 */
function asLastAttempt(message: Json, previous: Json): Json[] {
  const blocks = listOf(message.content);
  const start = blocks.findLastIndex((block) => hasRetryNotice(block?.text)) + 1;
  if (start === 0 || !blocks.slice(start).some(isSigned)) return [];
  message.content = blocks.slice(start);
  return noteAfter(previous, EXPLAINING);
}

/** The API refuses what the cut left unfinished: thinking with no signature, a call of its own with no result. */
function dropUnfinished(message: Json): boolean {
  const blocks = listOf(message.content);
  const notice = blocks.findLastIndex((block) => hasNotice(block?.text));
  // Beside a call of the client's, the server's may get its result in the next reply.
  const isOver = !blocks.some((block) => block?.type === "tool_use");
  const isUnfinished = (block: Json): boolean =>
    /^(server|mcp)_tool_use$/.test(block?.type)
      ? isOver && !blocks.some((other) => other?.tool_use_id === block.id)
      : block?.type === "thinking" && !isSigned(block);
  // The gateway sends unsigned thinking back as text in the latest reply, and drops it from earlier ones.
  const wasThinking = (block: Json, i: number): boolean =>
    block?.type === "text" &&
    !hasNotice(block.text) &&
    hasReasoningNotice(blocks.slice(i).find((later) => hasNotice(later?.text))?.text);
  const kept = blocks.filter((block, i) => i > notice || !(isUnfinished(block) || wasThinking(block, i)));
  if (kept.length < blocks.length) message.content = kept;
  return kept.length < blocks.length;
}

export function collapseHistory(body: Json): boolean {
  if (!Array.isArray(body.messages)) return false;
  let hasChanged = false;
  body.messages = body.messages.flatMap((message: Json, i: number, all: Json[]) => {
    if (message?.role !== "assistant") return [message];
    const note = asLastAttempt(message, all[i - 1]);
    const hasDropped = dropUnfinished(message);
    const collapsed = collapseCutReply(contentSlots(message));
    hasChanged ||= note.length > 0 || hasDropped || collapsed.length > 0;
    return [...note, message];
  });
  return hasChanged;
}
