// OpenAI's Responses API, also behind Azure and the ChatGPT sign-in.
import type { Dialect } from "../dialect.ts";
import { appendNote, latestPrompt } from "../turns.ts";
import { FINAL_EVENT, openReply } from "./codec.ts";
import { collapseHistory } from "./history.ts";
import { tools } from "./tools.ts";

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
  tools,

  promptOf: ({ input }) => (typeof input === "string" ? input : latestPrompt(input)),
  askAgain(body) {
    // The server keeps a conversation's input, and finishes a background response whoever hangs up.
    if (body.conversation || body.background) return false;
    if (typeof body.input === "string") body.input = [{ role: "user", content: body.input }];
    return appendNote(body.input);
  },
  collapseHistory,
};
