// Ollama's own API: /api/chat, and /api/generate, which has `response` in place of `message`.

import { isObject, listOf } from "../../json/json.ts";
import { usageOfPrompt } from "../../turn/usage.ts";
import type { Dialect } from "../dialect.ts";
import { collapseCutReply, editEach, slotsAt } from "../history.ts";
import { appendNote, userTextsIn } from "../messages.ts";
import { tools } from "../openai-completions/tools.ts";
import { openReply } from "./codec.ts";

const lineOf = (model: string, content: string): object => ({
  model,
  created_at: new Date().toISOString(),
  message: { role: "assistant", content },
  done: false,
});

export const ollama: Dialect = {
  name: "ollama",
  path: /\/api\/(chat|generate)\/?$/,
  sendsLines: true,
  recognizes: ({ done, message, response }) =>
    typeof done === "boolean" && (isObject(message) || typeof response === "string"),
  outcome: ({ error, done }) => (error ? "failed" : done ? "finished" : undefined),
  openReply,
  usageOf: ({ prompt_eval_count, eval_count }) => usageOfPrompt(prompt_eval_count, eval_count),
  opening: (_, model) => lineOf(model, ""),
  wholeReply: (_, model, text) => ({ ...lineOf(model, text), done: true, done_reason: "stop" }),
  // They have the form of chat completions, with arguments as objects and ids optional.
  tools,

  userTextsOf: (body) => (typeof body.prompt === "string" ? [body.prompt] : userTextsIn(body.messages)),
  samplingOf: ({ options }) => options,
  asksStream: ({ stream }) => stream !== false,
  asksJson: ({ format }) => Boolean(format),
  askAgain: (body) => appendNote(body.messages),
  collapseHistory: (body) =>
    editEach(listOf(body.messages), "assistant", (message) =>
      collapseCutReply(["thinking", "content"].flatMap((key) => slotsAt([message], key))),
    ),
};
