// OpenAI's chat completions, and the many servers that speak them.

import { type Json, listOf } from "../../json/json.ts";
import { usageOfPrompt } from "../../turn/usage.ts";
import { type Dialect, DONE } from "../dialect.ts";
import { collapseCutReply, contentSlots, editEach, type Slot, slotsAt } from "../history.ts";
import { appendNote, userTextsIn } from "../messages.ts";
import { openReply, REASONING_FIELDS } from "./codec.ts";
import { tools } from "./tools.ts";

/** Mistral keeps its reasoning in the content, as parts that have parts. */
function slotsOf(message: Json): Slot[] {
  if (!Array.isArray(message.content)) return contentSlots(message);
  const parts = message.content.flatMap((part: Json) => (part?.thinking && !part.signature ? part.thinking : part));
  return slotsAt(parts, "text");
}

const completionOf = (id: string, model: string, object: string, choice: object): object => ({
  id: `chatcmpl-${id}`,
  object,
  created: Math.floor(Date.now() / 1000),
  model,
  choices: [{ index: 0, ...choice }],
});

export const openaiCompletions: Dialect = {
  name: "openai-completions",
  path: /\/completions\/?$/,
  recognizes: (event) => Array.isArray(event.choices),
  outcome(event) {
    const reason = event.choices?.[0]?.finish_reason;
    if (event.error || reason === "error") return "failed";
    return event === DONE || reason ? "finished" : undefined;
  },
  openReply,
  usageOf: ({
    prompt_tokens,
    completion_tokens,
    prompt_tokens_details: details,
    prompt_cache_hit_tokens: deepSeekCached,
  }) =>
    usageOfPrompt(
      prompt_tokens,
      completion_tokens,
      details?.cached_tokens ?? deepSeekCached,
      details?.cache_write_tokens,
    ),
  opening: (id, model) =>
    completionOf(id, model, "chat.completion.chunk", {
      delta: { role: "assistant", content: "" },
      finish_reason: null,
    }),
  wholeReply: (id, model, content) =>
    completionOf(id, model, "chat.completion", { message: { role: "assistant", content }, finish_reason: "stop" }),
  tools,

  userTextsOf: (body) => (typeof body.prompt === "string" ? [body.prompt] : userTextsIn(body.messages)),
  asksStream: ({ stream }) => stream === true,
  asksJson: (body) => /^json/.test(body.response_format?.type),
  askAgain(body, cut) {
    if (body.n > 1 || !appendNote(body.messages)) return false;
    // DeepSeek, while thinking, wants the field on every assistant message. Others refuse a field that they don't know.
    if (cut.hasReasoningContent || body.messages.some((message: object) => message && "reasoning_content" in message)) {
      body.messages.at(-2).reasoning_content ??= "";
    }
    return true;
  },
  collapseHistory: (body) =>
    editEach(listOf(body.messages), "assistant", (message) => {
      const unsigned = listOf(message.reasoning_details).filter((detail) => !detail?.signature);
      const fields = REASONING_FIELDS.flatMap((field) => slotsAt([message], field));
      const reasoning = [...fields, ...slotsAt(unsigned, "text")];
      // The reasoning fields are copies of each other, so each stands before the content on its own.
      return [[], ...reasoning].flatMap((slot) => collapseCutReply([slot, slotsOf(message)].flat()));
    }),
};
