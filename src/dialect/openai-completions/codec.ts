import { isObject, type Json, listOf } from "../../json/json.ts";
import type { CallProgress, OnDelta, TextChannel } from "../../turn/delta.ts";
import type { Codec } from "../dialect.ts";
import { DONE } from "../dialect.ts";

/** DeepSeek and llama.cpp; vLLM, Ollama and OpenRouter; GitHub Copilot. Some send the same text in two. */
export const REASONING_FIELDS = ["reasoning_content", "reasoning", "reasoning_text"];

const textOf = (value: Json): string => {
  if (typeof value === "string") return value;
  if (Array.isArray(value)) return value.map(textOf).join("");
  return isObject(value) ? textOf(value.text ?? value.thinking ?? value.summary ?? value.content) : "";
};

const callsOf = (delta: Json): Json[] =>
  delta.function_call ? [{ function: delta.function_call }] : listOf(delta.tool_calls);

export function openReply(): Codec {
  let envelope: Json;
  let reasoningField = "reasoning_content";
  let isLegacy = false;
  let usage: Json;
  let earlierUsage: Json;
  let hasThinkingParts = false;
  let callsSeen = 0;
  let callsSent = 0;
  /** The latest call at each choice and index, and the choices that have a call unfinished. */
  const calls = new Map<number, { id?: string; name?: string; part: number }>();
  const calling = new Set<number>();
  /** Whether each choice that the client has seen is finished. */
  const choices = new Map<number, boolean>();
  const started = new Set<number>();

  /** Mistral sends content as a list of text and thinking parts. */
  function readPart(part: Json, choice: number, onDelta: OnDelta): void {
    hasThinkingParts ||= part?.type === "thinking";
    onDelta(/thinking|reasoning/.test(part?.type) ? "thinking" : "text", textOf(part), choice);
  }

  function readCall(call: Json, choice: number, onDelta: OnDelta): void {
    const place = choice * 1e6 + (call?.index ?? 0);
    let known = calls.get(place);
    // Some servers give every call the index 0, and Google's gives none. Others repeat the name in every piece.
    const isNew = call?.function?.name && (call.id ? call.id !== known?.id : call.index === undefined);
    if (!known || isNew) {
      known = { id: call?.id, name: (call?.function ?? call?.custom)?.name, part: ++callsSeen };
      calls.set(place, known);
    }
    calling.add(choice);
    const input = call?.function?.arguments ?? call?.custom?.input ?? "";
    // Some set `finish_reason` in every chunk.
    if (known.part <= callsSent && input) codec.hasHalfCall = true;
    onDelta("tool-args", typeof input === "string" ? input : JSON.stringify(input), known.part, known.name);
  }

  function readDelta(delta: Json, choice: number, onDelta: OnDelta): void {
    const field = REASONING_FIELDS.find((name) => delta[name]);
    if (field) reasoningField = field;
    if (typeof delta.reasoning_content === "string") codec.hasReasoningContent = true;
    if (field || delta.reasoning_details)
      onDelta("thinking", textOf(field ? delta[field] : delta.reasoning_details), choice);
    if (typeof delta.content === "string") onDelta("text", delta.content, choice);
    else if (delta.content) for (const part of [delta.content].flat()) readPart(part, choice, onDelta);
    if (delta.refusal) onDelta("text", textOf(delta.refusal), choice);
    if (!delta.tool_calls && !delta.function_call) return;
    for (const call of callsOf(delta)) readCall(call, choice, onDelta);
  }

  function chunk(index: number, delta: Json, finish_reason: string | null = null): Json {
    const { id, object, created, model } = envelope ?? {};
    const role = started.has(index) ? {} : { role: "assistant" };
    started.add(index);
    const choice = isLegacy ? { text: delta.content ?? "" } : { delta: { ...role, ...delta } };
    return { id, object, created, model, choices: [{ index, ...choice, finish_reason }] };
  }

  function waiting(): number[] {
    const open = [...choices.keys()].filter((index) => !choices.get(index));
    return open.length > 0 ? open : [0];
  }

  function deltaOf(channel: TextChannel, text: string): Json {
    if (channel === "text") return { content: text };
    // Mistral's SDK drops the fields that it doesn't know.
    if (hasThinkingParts) return { content: [{ type: "thinking", thinking: [{ type: "text", text }] }] };
    return { [reasoningField]: text };
  }

  const codec: Codec = {
    usage: () => usage,
    read(event, onDelta): CallProgress {
      if (event.usage) usage = event.usage;
      for (const choice of listOf(event.choices)) {
        // Azure opens with a chunk that has no id.
        if (!envelope?.id) envelope = event;
        const delta = choice?.delta ?? choice?.message;
        if (delta) readDelta(delta, choice.index ?? 0, onDelta);
        else if (typeof choice?.text === "string") {
          isLegacy = true;
          onDelta("text", choice.text, choice.index ?? 0);
        }
        if (!choice?.finish_reason) continue;
        calling.delete(choice.index ?? 0);
        // Elsewhere an empty reply at its limit has spent its tokens on reasoning that isn't shown.
        codec.isAtLimit = choice.finish_reason === "length" && event.system_fingerprint === "fp_ollama";
      }
      if (callsSent === callsSeen && calling.size === 0) return undefined;
      // Calls may interleave, so none is known to be whole before its choice finishes.
      if (calling.size > 0 && event !== DONE) return "open";
      calling.clear();
      callsSent = callsSeen;
      return "complete";
    },
    sent(event) {
      for (const choice of listOf(event.choices)) {
        const index = choice?.index ?? 0;
        choices.set(index, Boolean(choice?.finish_reason));
        if (choice?.delta?.role) started.add(index);
      }
    },
    say: (channel, text) => waiting().map((index) => chunk(index, deltaOf(channel, text))),
    end() {
      const finals = waiting().map((index) => chunk(index, {}, "stop"));
      const total = usage ?? earlierUsage;
      return [...finals, ...(total ? [{ ...chunk(0, {}), choices: [], usage: total }] : []), DONE];
    },
    resume() {
      earlierUsage = usage ?? earlierUsage;
      usage = undefined;
      codec.isAtLimit = false;
      calls.clear();
      calling.clear();
      callsSent = callsSeen;
      return [];
    },
    splice(event) {
      if (!event.choices && !event.usage) return event;
      // The SDK starts its snapshot afresh when the id changes.
      return { ...event, id: envelope?.id };
    },
  };
  return codec;
}
