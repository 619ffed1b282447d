// Gemini's streamGenerateContent, on Google AI, Vertex AI and Cloud Code.

import { listOf } from "../../json/json.ts";
import { noteMessages } from "../../turn/retry-note.ts";
import { usageOfPrompt } from "../../turn/usage.ts";
import type { Dialect } from "../dialect.ts";
import { collapseCutReply, editEach, slotsAt } from "../history.ts";
import { userTextsIn } from "../messages.ts";
import { innerOf, openReply } from "./codec.ts";
import { contentsOf, requestIn, tools } from "./tools.ts";

const chunkOf = (responseId: string, modelVersion: string, text: string, finishReason?: string): object => ({
  candidates: [{ index: 0, content: { role: "model", parts: [{ text }] }, finishReason }],
  modelVersion,
  responseId,
});

export const google: Dialect = {
  name: "google",
  path: /:streamGenerateContent$/,
  recognizes: (event) => Array.isArray(innerOf(event).candidates),
  outcome(event) {
    const { error, promptFeedback, candidates } = innerOf(event);
    if (error || promptFeedback?.blockReason) return "failed";
    return candidates?.[0]?.finishReason ? "finished" : undefined;
  },
  openReply,
  usageOf: ({ promptTokenCount, candidatesTokenCount = 0, thoughtsTokenCount = 0, cachedContentTokenCount }) =>
    usageOfPrompt(promptTokenCount, candidatesTokenCount + thoughtsTokenCount, cachedContentTokenCount),
  opening: (id, model, body) => (body.request ? { response: chunkOf(id, model, "") } : chunkOf(id, model, "")),
  wholeReply: (id, model, text) => [chunkOf(id, model, text, "STOP")],
  tools,

  userTextsOf: (body) => userTextsIn(contentsOf(body), "parts"),
  samplingOf: (body) => requestIn(body).generationConfig,
  asksStream: (_, url) => url.searchParams.get("alt") === "sse",
  asksJson: (body) => /json|enum/.test(requestIn(body).generationConfig?.responseMimeType),
  askAgain(body) {
    const contents = contentsOf(body);
    if (contents.length === 0 || requestIn(body).generationConfig?.candidateCount > 1) return false;
    for (const { role, content } of noteMessages(contents.at(-1)?.role === "model"))
      contents.push({ role: role === "user" ? role : "model", parts: [{ text: content }] });
    return true;
  },
  collapseHistory: (body) =>
    editEach(contentsOf(body), "model", ({ parts }) => {
      const changed = collapseCutReply(slotsAt(listOf(parts), "text"));
      // Only a function call needs its signature, and this one is no longer true of the text.
      for (const { owner } of changed) delete owner.thoughtSignature;
      return changed;
    }),
};
