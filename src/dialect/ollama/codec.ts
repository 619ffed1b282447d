import { type Json, listOf } from "../../json/json.ts";
import type { CallProgress } from "../../turn/delta.ts";
import type { Codec } from "../dialect.ts";
import { RUNAWAY_TOKENS } from "../dialect.ts";

const countsOf = ({ prompt_eval_count, eval_count }: Json): Json => ({ prompt_eval_count, eval_count });

export function openReply(): Codec {
  let model: string | undefined;
  let isChat = true;
  let callsSeen = 0;
  /** Ollama counts tokens only in its last line, so a cut attempt has a count only if that line was the one cut. */
  let usage: Json;

  function line(text: string, thinking?: string): Json {
    const words = isChat ? { message: { role: "assistant", content: text, thinking } } : { response: text, thinking };
    return { model, created_at: new Date().toISOString(), ...words, done: false };
  }

  const codec: Codec = {
    usage: () => usage,
    read(event, onDelta): CallProgress {
      model ??= event.model;
      if (event.done) {
        usage = countsOf(event);
        codec.isAtLimit = event.done_reason === "length" && event.eval_count >= RUNAWAY_TOKENS;
      }
      if (typeof event.response === "string") isChat = false;
      const words = event.message ?? event;
      const thinking = words.thinking ?? words.reasoning;
      const text = words.content ?? words.response;
      if (typeof thinking === "string") onDelta("thinking", thinking);
      if (typeof text === "string") onDelta("text", text);
      if (!words.tool_calls?.length) return undefined;
      for (const call of listOf(words.tool_calls)) {
        const input = call?.function?.arguments ?? {};
        onDelta(
          "tool-args",
          typeof input === "string" ? input : JSON.stringify(input),
          callsSeen++,
          call?.function?.name,
        );
      }
      return "complete";
    },
    sent() {},
    say: (channel, text) => [channel === "text" ? line(text) : line("", text)],
    end: () => [{ ...line(""), done: true, done_reason: "stop", ...usage }],
    resume() {
      [usage, codec.isAtLimit] = [undefined, false];
      return [];
    },
    splice: (event) => event,
  };
  return codec;
}
