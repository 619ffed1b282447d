import type { Json } from "../../json/json.ts";
import type { CallProgress, OnDelta } from "../../turn/delta.ts";
import { estimateTokens } from "../../turn/usage.ts";
import type { Codec } from "../dialect.ts";
import { RUNAWAY_TOKENS } from "../dialect.ts";

/** The client's tools and the server's: `tool_use`, `server_tool_use`, `mcp_tool_use`. */
const isCall = (block: Json): boolean => String(block?.type).endsWith("tool_use");

/** Blocks whose `content` is a summary or a tool's output. */
const NOT_THE_MODELS = /^compaction|_result$/;

/** Returns how many characters the block or delta has. */
function readBlock(block: Json, index: number, onDelta: OnDelta, tool?: string): number {
  // `content` and `reasoning_content` come from compatible servers that wrap an OpenAI model.
  const text = block.text ?? (block.content && !NOT_THE_MODELS.test(block.type) ? block.content : undefined);
  const thinking = block.thinking ?? block.reasoning_content;
  if (typeof thinking === "string") onDelta("thinking", thinking);
  if (typeof text === "string") onDelta("text", text);
  if (typeof block.partial_json === "string") onDelta("tool-args", block.partial_json, index, tool);
  else if (isCall(block) && Object.keys(block.input ?? {}).length > 0) {
    onDelta("tool-args", JSON.stringify(block.input), index, tool);
  }
  return (text ?? thinking ?? block.partial_json)?.length ?? 0;
}

const counted = (usage: Json): Json => Object.fromEntries(Object.entries(usage ?? {}).filter(([, n]) => n !== null));

const NO_TOKENS = { input_tokens: 0, output_tokens: 0, cache_read_input_tokens: 0, cache_creation_input_tokens: 0 };

export function openReply(): Codec {
  /** The opening block of each call that is arriving, by index. */
  const arrivingCalls = new Map<number, Json>();
  let hasCall = false;
  /** The type of each block that the client has open, by index. */
  const open = new Map<number, string>();
  let usage: Json = {};
  /** The API counts output only in `message_delta`, which a cut attempt never reaches, so that is estimated. */
  let uncountedChars = 0;
  let earlierOutputTokens = 0;
  let isLater = false;
  let hasBlocks = false;
  let nextIndex = 0;
  let shift = 0;
  let hasToolUse = false;

  function sent({ type, index, content_block: block }: Json): void {
    if (type === "content_block_stop") open.delete(index);
    if (type !== "content_block_start") return;
    open.set(index, block?.type);
    nextIndex = Math.max(nextIndex, index + 1);
    hasToolUse ||= block?.type === "tool_use";
  }

  function send(events: Json[]): Json[] {
    for (const event of events) sent(event);
    return events;
  }

  const closeBlocks = (): Json[] => send([...open.keys()].map((index) => ({ type: "content_block_stop", index })));
  const noteUsage = (counts: Json): void => Object.assign(usage, counted(counts));
  /** Of all the attempts, since the reply holds what each has written, and each is billed. */
  const outputTokens = (): number =>
    earlierOutputTokens + Math.max(usage.output_tokens ?? 0, estimateTokens(uncountedChars));
  // The client has the first attempt's counts, and keeps each one that is not given again.
  const lastUsage = (): Json => ({
    ...(isLater && "input_tokens" in usage && NO_TOKENS),
    ...usage,
    output_tokens: outputTokens(),
  });

  const codec: Codec = {
    usage: () => usage,
    read(event, onDelta): CallProgress {
      const { type, index } = event;
      if (type === "content_block_delta")
        uncountedChars += readBlock(event.delta ?? {}, index, onDelta, arrivingCalls.get(index)?.name);
      else if (type === "content_block_start") {
        hasBlocks = true;
        if (isCall(event.content_block)) arrivingCalls.set(index, event.content_block);
        readBlock(event.content_block ?? {}, index, onDelta, event.content_block?.name);
      } else if (type === "message_start") noteUsage(event.message?.usage);
      else if (type === "message_delta") {
        if (!isLater) noteUsage(event.usage);
        uncountedChars = 0;
        codec.isAtLimit =
          !hasBlocks && event.delta?.stop_reason === "max_tokens" && usage.output_tokens >= RUNAWAY_TOKENS;
      } else if (type === "content_block_stop" && arrivingCalls.has(index)) {
        // A search that the server has made for itself can be made again.
        hasCall ||= arrivingCalls.get(index).type !== "server_tool_use";
        arrivingCalls.delete(index);
        if (hasCall && arrivingCalls.size === 0) return "complete";
      }
      return arrivingCalls.size > 0 ? "open" : undefined;
    },
    sent,
    say(channel, text) {
      const isOpen = open.get(nextIndex - 1) === channel;
      const block = channel === "text" ? { type: "text", text: "" } : { type: "thinking", thinking: "", signature: "" };
      const opening = isOpen
        ? []
        : [...closeBlocks(), ...send([{ type: "content_block_start", index: nextIndex, content_block: block }])];
      const delta = { type: `${channel}_delta`, [channel]: text };
      return [...opening, { type: "content_block_delta", index: nextIndex - 1, delta }];
    },
    end() {
      const delta = { stop_reason: hasToolUse ? "tool_use" : "end_turn", stop_sequence: null };
      return [...closeBlocks(), { type: "message_delta", delta, usage: lastUsage() }, { type: "message_stop" }];
    },
    resume() {
      arrivingCalls.clear();
      hasCall = false;
      earlierOutputTokens = outputTokens();
      uncountedChars = 0;
      [usage, isLater, hasBlocks, codec.isAtLimit] = [{}, true, false, false];
      shift = nextIndex;
      return closeBlocks();
    },
    splice(event) {
      if (event.type === "message_start") return void noteUsage(event.message?.usage);
      if (typeof event.index === "number") return { ...event, index: event.index + shift };
      if (event.type !== "message_delta") return event;
      noteUsage(event.usage);
      uncountedChars = 0;
      return { ...event, usage: lastUsage() };
    },
  };
  return codec;
}
