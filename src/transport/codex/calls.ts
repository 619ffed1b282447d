import { type Json, listOf } from "../../json/json.ts";
import type { Message } from "../../turn/message.ts";
import { resultText, showsImage } from "../harness/results.ts";

/**
 * A completed item as a call and its result, if it is one: it says what was asked, or it takes time. Each kind of item
 * has its own fields for these (`ThreadItem` in the app server's schema, Codex 0.154.0).
 */
export function callIn(item: Json): Required<Pick<Message, "calls" | "results">> | undefined {
  const { id, type, tool = type, command, cwd, changes, query, path, prompt, status, success } = item ?? {};
  const isCall = item?.arguments ?? command ?? changes ?? query ?? path ?? /^(sleep|collabAgentToolCall)$/.test(type);
  if (!isCall) return undefined;
  const args = item.arguments ?? { command, cwd, changes, query, path, prompt };
  const text = resultText(item.aggregatedOutput ?? item.contentItems ?? item.result ?? item.error ?? item.agentsStates);
  const isError = success === false || /^(failed|declined)$/.test(status);
  const hasImage = showsImage([item, ...listOf(item.contentItems ?? item.result?.content)]);
  return { calls: [{ id, name: tool, args }], results: [{ id, text, isError, hasImage, durationMs: item.durationMs }] };
}
