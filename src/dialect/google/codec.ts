import { isObject, type Json, listOf } from "../../json/json.ts";
import type { CallProgress } from "../../turn/delta.ts";
import type { Codec } from "../dialect.ts";

export const innerOf = (event: Json): Json => (isObject(event.response) ? event.response : event);

export function openReply(): Codec {
  let latest: Json = {};
  let usage: Json;
  let earlierUsage: Json;
  let callsSeen = 0;
  let isInCall = false;
  const candidates = new Set([0]);

  function chunk(part: Json, finishReason?: string): Json {
    const { modelVersion, responseId } = innerOf(latest);
    const content = { role: "model", parts: [part] };
    const usageMetadata = usage ?? earlierUsage;
    const list = [...candidates].map((index) => ({ index, content, finishReason }));
    const inner = { candidates: list, usageMetadata, modelVersion, responseId };
    return innerOf(latest) === latest ? inner : { response: inner };
  }

  return {
    usage: () => usage,
    read(event, onDelta): CallProgress {
      let progress: CallProgress;
      latest = event;
      usage = innerOf(event).usageMetadata ?? usage;
      for (const candidate of listOf(innerOf(event).candidates)) {
        candidates.add(candidate?.index ?? 0);
        for (const part of listOf(candidate?.content?.parts)) {
          if (typeof part?.text === "string") onDelta(part.thought ? "thinking" : "text", part.text, candidate.index);
          const call = part?.functionCall;
          if (!call) continue;
          // A call comes whole, except on Vertex AI, which can send its arguments in pieces.
          if (!isInCall) callsSeen++;
          if (call.args) onDelta("tool-args", JSON.stringify(call.args), callsSeen, call.name);
          for (const piece of listOf(call.partialArgs))
            onDelta("tool-args", String(piece?.stringValue ?? ""), callsSeen);
          isInCall = Boolean(call.willContinue);
          progress = "complete";
        }
      }
      return isInCall ? "open" : progress;
    },
    sent() {},
    say: (channel, text) => [chunk(channel === "text" ? { text } : { text, thought: true })],
    end: () => [chunk({ text: "" }, "STOP")],
    resume() {
      earlierUsage = usage ?? earlierUsage;
      usage = undefined;
      isInCall = false;
      return [];
    },
    splice: (event) => event,
  };
}
