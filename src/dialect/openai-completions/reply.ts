import { isObject, type Json, listOf } from "../../json.ts";
import { type CallStep, DONE, type Hear, type Reply } from "../dialect.ts";
import { addUsage } from "../usage.ts";

/** DeepSeek and llama.cpp; vLLM, Ollama and OpenRouter; GitHub Copilot. Some send the same text in two. */
export const REASONING_FIELDS = ["reasoning_content", "reasoning", "reasoning_text"];

const textOf = (value: Json): string => {
  if (typeof value === "string") return value;
  if (Array.isArray(value)) return value.map(textOf).join("");
  return isObject(value) ? textOf(value.text ?? value.thinking ?? value.summary ?? value.content) : "";
};

/** Mistral sends content as a list of text and thinking parts. */
function hearParts(parts: Json[], choice: number, hear: Hear): void {
  for (const part of parts) hear(/thinking|reasoning/.test(part?.type) ? "thinking" : "text", textOf(part), choice);
}

const callsOf = (delta: Json): Json[] =>
  delta.function_call ? [{ function: delta.function_call }] : listOf(delta.tool_calls);

export function openReply(): Reply {
  let envelope: Json;
  let reasoningField = "reasoning_content";
  let isLegacy = false;
  let usage: Json;
  let earlierUsage: Json;
  let isInCall = false;
  let callsSeen = 0;
  /** Whether each choice that the client has seen is finished. */
  const choices = new Map<number, boolean>();
  const started = new Set<number>();

  function readDelta(delta: Json, choice: number, hear: Hear): void {
    const field = REASONING_FIELDS.find((name) => delta[name]);
    if (field) reasoningField = field;
    if (field || delta.reasoning_details)
      hear("thinking", textOf(field ? delta[field] : delta.reasoning_details), choice);
    if (typeof delta.content === "string") hear("text", delta.content, choice);
    else if (delta.content) hearParts([delta.content].flat(), choice, hear);
    if (delta.refusal) hear("text", textOf(delta.refusal), choice);
    if (!delta.tool_calls && !delta.function_call) return;
    for (const call of callsOf(delta)) {
      isInCall = true;
      // Google's endpoint gives no index: there each call begins with its name.
      if (call?.function?.name) callsSeen++;
      const input = call?.function?.arguments ?? call?.custom?.input ?? "";
      const text = typeof input === "string" ? input : JSON.stringify(input);
      hear("tool-args", text, choice * 1e6 + (call?.index ?? callsSeen));
    }
  }

  function chunk(index: number, delta: Json, finish_reason: string | null = null): Json {
    const { id, object, created, model } = envelope ?? {};
    const role = started.has(index) ? {} : { role: "assistant" };
    started.add(index);
    const choice = isLegacy ? { text: delta.content ?? "" } : { delta: { ...role, ...delta } };
    return { id, object, created, model, choices: [{ index, ...choice, finish_reason }] };
  }

  const waiting = (): number[] =>
    choices.size === 0 ? [0] : [...choices.keys()].filter((index) => !choices.get(index));

  return {
    read(event, hear): CallStep {
      let isFinished = event === DONE;
      if (event.usage) usage = event.usage;
      for (const choice of listOf(event.choices)) {
        // Azure opens with a chunk that has no id.
        if (!envelope?.id) envelope = event;
        const delta = choice?.delta ?? choice?.message;
        if (delta) readDelta(delta, choice.index ?? 0, hear);
        else if (typeof choice?.text === "string") {
          isLegacy = true;
          hear("text", choice.text, choice.index ?? 0);
        }
        isFinished ||= Boolean(choice?.finish_reason);
      }
      // Calls may interleave, so none is known to be whole before the choice finishes.
      if (!isInCall) return undefined;
      isInCall = !isFinished;
      return isFinished ? "complete" : "open";
    },
    sent(event) {
      for (const choice of listOf(event.choices)) {
        const index = choice?.index ?? 0;
        choices.set(index, Boolean(choice?.finish_reason));
        if (choice?.delta?.role) started.add(index);
      }
    },
    say: (channel, text) =>
      waiting().map((index) => chunk(index, { [channel === "text" ? "content" : reasoningField]: text })),
    end() {
      const finals = waiting().map((index) => chunk(index, {}, "stop"));
      const total = usage ?? earlierUsage;
      return [...finals, ...(total ? [{ ...chunk(0, {}), choices: [], usage: total }] : []), DONE];
    },
    resume() {
      earlierUsage = usage ?? earlierUsage;
      usage = undefined;
      isInCall = false;
      return [];
    },
    splice(event) {
      if (!isObject(event) || !event.choices) return event;
      // The SDK starts its snapshot afresh when the id changes.
      return { ...event, id: envelope?.id, ...(event.usage && { usage: addUsage(earlierUsage, event.usage) }) };
    },
  };
}
