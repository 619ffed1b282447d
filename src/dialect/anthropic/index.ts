// Anthropic's Messages API.

import { EXPLAINING } from "../../turn/retry-note.ts";
import { usageOf } from "../../turn/usage.ts";
import type { Dialect } from "../dialect.ts";
import { appendNote, userTextsIn } from "../messages.ts";
import { openReply } from "./codec.ts";
import { collapseHistory } from "./history.ts";
import { tools } from "./tools.ts";

const messageOf = (id: string, model: string): object => ({
  id: `msg_${id}`,
  type: "message",
  role: "assistant",
  model,
  content: [],
  stop_reason: null,
  stop_sequence: null,
  usage: { input_tokens: 0, output_tokens: 0 },
});

export const anthropic: Dialect = {
  name: "anthropic",
  // The second is Claude on Vertex AI.
  path: /\/messages\/?$|:streamRawPredict$/,
  namesEvents: true,
  // The gateway may drop unsigned thinking, and the notice is what marks the start of a later attempt.
  noticeChannel: "text",
  recognizes: ({ type, message }) =>
    (type === "message_start" && Boolean(message)) || /^content_block_(start|delta)$/.test(type),
  outcome({ type, delta }) {
    if (type === "error") return "failed";
    return type === "message_stop" || (type === "message_delta" && delta?.stop_reason) ? "finished" : undefined;
  },
  openReply,
  usageOf: (usage) =>
    usageOf({
      input: usage.input_tokens,
      output: usage.output_tokens,
      cacheRead: usage.cache_read_input_tokens,
      cacheWrite: usage.cache_creation_input_tokens,
    }),
  opening: (id, model) => ({ type: "message_start", message: messageOf(id, model) }),
  wholeReply: (id, model, text) => ({
    ...messageOf(id, model),
    content: [{ type: "text", text }],
    stop_reason: "end_turn",
  }),
  tools,

  userTextsOf: (body) => userTextsIn(body.messages),
  asksStream: ({ stream }) => stream === true,
  asksJson: (body) => Boolean(body.output_config?.format ?? body.output_format),
  askAgain: (body) => appendNote(body.messages, EXPLAINING),
  collapseHistory,
};
