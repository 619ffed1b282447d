import { randomBytes } from "node:crypto";
import { type Json, listOf } from "../../json/json.ts";
import type { CallProgress } from "../../turn/delta.ts";
import type { Codec } from "../dialect.ts";
import { RUNAWAY_TOKENS } from "../dialect.ts";
import { DELTAS, trackItems } from "./items.ts";

/** `done` is the ChatGPT back end's word. */
export const FINAL_EVENT = /^response\.(completed|incomplete|done)$/;
const OPENING_EVENT = /^response\.(created|queued|in_progress)$/;
const ARGUMENTS_DELTA = /^response\.(\w+_call_arguments|custom_tool_call_input|code_interpreter_call_code)\.delta$/;
/** The calls that the client runs. The server's own, such as a web search, can't be left half written. */
export const CLIENT_CALL = /^(function|custom_tool|local_shell|shell|apply_patch|computer)_call$/;

export function openReply(): Codec {
  const items = trackItems();
  /** The calls that are arriving, by index or, since llama.cpp gives none, by id. */
  const calls = new Map<number | string, { part: number; name?: string; hasArguments?: boolean }>();
  let callsSeen = 0;
  let hasIndexes = true;
  let response: Json = {};
  let usage: Json;
  let earlierUsage: Json;
  let earlierItems: Json[] = [];
  let isAtLimit = false;
  let lastSent = -1;
  let lastSpliced = -1;

  function sent(event: Json): void {
    lastSent = event.sequence_number ?? lastSent + 1;
    items.sent(event);
  }

  const send = (events: Json[]): Json[] =>
    events.map((event) => {
      const numbered = { ...event, sequence_number: lastSent + 1 };
      sent(numbered);
      // The gateway doesn't match an event that has an index with an item that came without.
      return hasIndexes ? numbered : { ...numbered, output_index: undefined };
    });

  return {
    usage: () => usage,
    get isAtLimit() {
      return isAtLimit;
    },
    get isTooLong() {
      return items.isTooLong();
    },
    read(event, onDelta): CallProgress {
      const { type, output_index: index, item } = event;
      const channel = DELTAS.get(type)?.channel;
      if (typeof event.delta === "string") {
        if (channel) onDelta(channel, event.delta);
        else if (ARGUMENTS_DELTA.test(type)) {
          const call = calls.get(index ?? event.item_id);
          if (call) call.hasArguments = true;
          onDelta("tool-args", event.delta, call?.part ?? -(index ?? 0), call?.name);
        }
      } else if (event.response) {
        // It repeats the request's instructions and tools, which closing frames can do without.
        const { id, object, created_at, model } = event.response;
        response = { id, object, created_at, model };
        usage = event.response.usage ?? usage;
        if (FINAL_EVENT.test(type)) {
          calls.clear();
          // Ollama calls such a response completed. Tokens that went into reasoning or an item are accounted for.
          const hasItems = items.all.length > earlierItems.length || listOf(event.response.output).length > 0;
          isAtLimit =
            !hasItems && usage?.output_tokens >= RUNAWAY_TOKENS && !usage.output_tokens_details?.reasoning_tokens;
        }
      } else if (item && !CLIENT_CALL.test(item.type)) hasIndexes = index !== undefined;
      else if (item) {
        const key = index ?? item.id ?? item.call_id;
        const call = calls.get(key) ?? { part: ++callsSeen, name: item.name, hasArguments: false };
        if (type === "response.output_item.added") calls.set(key, call);
        else {
          const input = item.arguments ?? item.input;
          if (!call.hasArguments && typeof input === "string") onDelta("tool-args", input, call.part, call.name);
          calls.delete(key);
          if (calls.size === 0) return "complete";
        }
      }
      return calls.size > 0 ? "open" : undefined;
    },
    sent,
    say: (channel, text) => send(items.say(channel, text, randomBytes(12).toString("hex"))),
    end() {
      const closing = send(items.close());
      const whole = { ...response, status: "completed", output: items.all, usage: usage ?? earlierUsage };
      return [...closing, ...send([{ type: "response.completed", response: whole }])];
    },
    resume() {
      const closing = send(items.close());
      calls.clear();
      earlierItems = [...items.all];
      earlierUsage = usage ?? earlierUsage;
      usage = undefined;
      isAtLimit = false;
      lastSpliced = lastSent;
      return closing;
    },
    splice(event) {
      if (OPENING_EVENT.test(event.type)) return undefined;
      const spliced = { ...event, sequence_number: ++lastSpliced };
      if (typeof event.output_index === "number") spliced.output_index += earlierItems.length;
      if (event.response) {
        // The id stays this attempt's: it is the one that the server stored, and that `previous_response_id` may name.
        const own = listOf(event.response.output);
        const output = own.length > 0 ? [...earlierItems, ...own] : items.all;
        spliced.response = { ...event.response, output };
      }
      return spliced;
    },
  };
}
