// OpenAI's Responses API, also behind Azure and the ChatGPT sign-in.

import type { Json } from "../../json/json.ts";
import { usageOfPrompt } from "../../turn/usage.ts";
import type { Dialect } from "../dialect.ts";
import { noteAfter, userTextsIn } from "../messages.ts";
import { FINAL_EVENT, openReply } from "./codec.ts";
import { collapseHistory } from "./history.ts";
import { tools } from "./tools.ts";

/** llama.cpp refuses the short form of a message. */
function itemOf({ role, content: text }: Json): Json {
  const part = role === "user" ? { type: "input_text", text } : { type: "output_text", text, annotations: [] };
  return { type: "message", role, content: [part] };
}

const responseOf = (id: string, model: string, status: string, output: Json[]): object => ({
  id: `resp_${id}`,
  object: "response",
  created_at: Math.floor(Date.now() / 1000),
  model,
  status,
  output,
});

export const openaiResponses: Dialect = {
  name: "openai-responses",
  path: /\/responses\/?$/,
  namesEvents: true,
  recognizes: ({ type }) => typeof type === "string" && type.startsWith("response."),
  outcome({ type }) {
    if (type === "error" || type === "response.failed") return "failed";
    return FINAL_EVENT.test(type) ? "finished" : undefined;
  },
  openReply,
  usageOf: ({ input_tokens, output_tokens, input_tokens_details: details }) =>
    usageOfPrompt(input_tokens, output_tokens, details?.cached_tokens, details?.cache_write_tokens),
  opening: (id, model) => ({
    type: "response.created",
    sequence_number: 0,
    response: responseOf(id, model, "in_progress", []),
  }),
  wholeReply: (id, model, content) =>
    responseOf(id, model, "completed", [
      { ...itemOf({ role: "assistant", content }), id: `msg_${id}`, status: "completed" },
    ]),
  tools,

  userTextsOf: ({ input }) => (typeof input === "string" ? [input] : userTextsIn(input)),
  asksStream: ({ stream }) => stream === true,
  asksJson: (body) => /^json/.test(body.text?.format?.type),
  askAgain(body) {
    // The server keeps a conversation's input, and finishes a background response whoever hangs up.
    if (body.conversation || body.background) return false;
    if (typeof body.input === "string") body.input = [itemOf({ role: "user", content: body.input })];
    if (!Array.isArray(body.input)) return false;
    body.input.push(...noteAfter(body.input.at(-1)).map(itemOf));
    return true;
  },
  collapseHistory,
};
