// The Claude CLI's `stream-json`. One process serves one session, a turn at a time.
import { randomUUID } from "node:crypto";
import type { Channel } from "../../detect/verdict.ts";
import { anthropic } from "../../dialect/anthropic/index.ts";
import { textIn } from "../../dialect/messages.ts";
import { isObject, type Json, listOf } from "../../json/json.ts";
import { EXPLAINING } from "../../turn/retry-note.ts";
import { type Ending, FAILURE_MESSAGE } from "../../turn/turn.ts";
import { ABILITIES } from "../abilities.ts";
import type { Link, Protocol } from "../harness/protocol.ts";
import { resultText, showsImage } from "../harness/results.ts";
import { HarnessTurn, type TurnControls } from "../harness/turn.ts";

const PROVIDER = new URL("https://api.anthropic.com");
const OWN_REQUEST = "llm-stream-guard-";
const DELTAS: Record<string, [Channel, field: string] | undefined> = {
  text_delta: ["text", "text"],
  thinking_delta: ["thinking", "thinking"],
  input_json_delta: ["tool-args", "partial_json"],
};

class ClaudeTurn implements TurnControls {
  readonly turn: HarnessTurn;
  hasDeltas = false;
  private readonly link: Link;
  private readonly sessionId: string | undefined;
  /** The ids of the guard's own messages, which Claude repeats. */
  private readonly own = new Set<string>();
  /** Of the present reply: its text, and the block that is being written. */
  private text = "";
  private isWriting = false;
  private block: { index: number; callId?: string; tool?: string } | undefined;
  private result: Json;
  private usage: Json = {};
  private note: string | undefined;

  constructor(link: Link, model: string | undefined, { message, session_id }: Json) {
    this.link = link;
    this.sessionId = session_id;
    const target = { provider: "claude-cli", url: PROVIDER, model };
    this.turn = new HarnessTurn(link, { target, prompt: textIn(message?.content), can: ABILITIES.claude }, this);
  }

  takes(message: Json): boolean {
    const { turn } = this;
    const { type, event } = message;
    if (type === "result") {
      this.result = message;
      return turn.onTurnEnd(message.is_error ? "failed" : "completed", message.result || message.errors?.[0]);
    }
    if (this.own.has(message.uuid)) return true;
    // A subagent's messages are not the reply.
    if (message.parent_tool_use_id) return false;
    if (turn.state === "stopping" && (type === "stream_event" || type === "assistant")) return turn.withhold(message);
    if (type === "assistant" || type === "user") this.readCalls(listOf(message.message?.content));
    return type === "stream_event" && this.takesEvent(event ?? {});
  }

  interrupt(): void {
    const request = { subtype: "interrupt" };
    this.link.toHarness({ type: "control_request", request_id: OWN_REQUEST + randomUUID(), request });
  }

  retry(): void {
    this.tell(EXPLAINING.note);
    this.turn.onRetryAccepted();
    this.closeBlock();
  }

  /** Claude adds a message to the result of a call that is under way. At any other time it may begin a turn. */
  steer(note: string): void {
    this.note = note;
  }

  write(text: string): void {
    if (this.block?.callId) this.closeBlock();
    this.text += text;
    this.emit({ type: "content_block_delta", index: this.block?.index ?? 0, delta: { type: "text_delta", text } });
  }

  close(ending: Ending | undefined): void {
    const { errors: _, api_error_status: __, ...rest } = this.result;
    const well = { subtype: "success", is_error: false, stop_reason: "end_turn", terminal_reason: "completed" };
    const failed = {
      subtype: "error_during_execution",
      is_error: true,
      errors: [FAILURE_MESSAGE],
      result: FAILURE_MESSAGE,
    };
    if (ending) this.write(ending.text);
    this.closeBlock();
    this.link.toGateway(
      ending ? { ...rest, ...well, result: this.text, ...(ending.isFailure && failed) } : this.result,
    );
  }

  private takesEvent({ type, index, delta, content_block: block, message, usage }: Json): boolean {
    if (type === "message_start") {
      [this.text, this.isWriting] = ["", true];
      this.usage = message?.usage ?? {};
      this.turn.onReplyRestart();
    }
    if (type === "message_stop") {
      this.isWriting = false;
      this.readCalls([]);
    }
    if (type === "content_block_start") this.block = { index, callId: block?.id, tool: block?.name };
    if (type === "content_block_stop") {
      if (this.block?.callId) this.turn.onWholeCall();
      this.block = undefined;
    }
    if (type === "message_start" || type === "message_delta")
      this.turn.usage = anthropic.usageOf({ ...this.usage, ...usage });
    if (type === "message_delta" && delta?.stop_reason) this.turn.onReplyEnd();
    const [channel, field = ""] = (type === "content_block_delta" && DELTAS[delta?.type]) || [];
    if (!channel || typeof delta[field] !== "string") return false;
    this.hasDeltas = true;
    if (this.turn.onDelta(channel, delta[field], channel === "tool-args" ? index : 0, this.block?.tool)) return true;
    if (channel === "text") this.text += delta.text;
    return false;
  }

  private readCalls(blocks: Json[]): void {
    for (const { type, id, name, input, tool_use_id, content, is_error } of blocks.filter(isObject)) {
      if (type === "tool_use") this.turn.onMessage({ calls: [{ id, name, args: input }] });
      if (type === "tool_result") {
        const result = { id: tool_use_id, text: resultText(content), isError: is_error, hasImage: showsImage(content) };
        this.turn.onMessage({ results: [result] });
        if (!this.isWriting) this.text = "";
      }
      if (type !== "tool_use" || !this.note) continue;
      this.tell(this.note);
      this.note = undefined;
    }
    if (!this.isWriting) this.turn.onStepEnd();
  }

  private tell(content: string): void {
    const uuid = randomUUID();
    const message = { role: "user", content };
    this.own.add(uuid);
    this.link.toHarness({ type: "user", message, parent_tool_use_id: null, uuid, session_id: this.sessionId });
  }

  /** The gateway would complete half a call with the next reply's blocks, so it is told that the call has failed. */
  private closeBlock(): void {
    const { index, callId } = this.block ?? {};
    this.block = undefined;
    if (index !== undefined) this.emit({ type: "content_block_stop", index });
    if (!callId) return;
    const content = "LLM Stream Guard cut this call, and did not run it.";
    const message = { role: "user", content: [{ type: "tool_result", tool_use_id: callId, content, is_error: true }] };
    this.link.toGateway({ type: "user", message, parent_tool_use_id: null });
  }

  private emit(event: Json): void {
    this.link.toGateway({ type: "stream_event", event, parent_tool_use_id: null });
  }
}

export function openClaude(link: Link, model: string | undefined): Protocol {
  let current: ClaudeTurn | undefined;
  let isKnown = false;
  return {
    fromGateway(message) {
      if (message.type === "user" && (!current || current.turn.state === "over"))
        current = new ClaudeTurn(link, model, message);
      return false;
    },
    fromHarness(message) {
      if (message.type === "control_response") return String(message.response?.request_id).startsWith(OWN_REQUEST);
      // Claude goes on by itself when a task in the background has ended.
      if (current?.turn.state === "over" && message.event?.type === "message_start" && !message.parent_tool_use_id)
        current = new ClaudeTurn(link, model, {});
      if (!current || current.turn.state === "over") return false;
      isKnown ||= current.hasDeltas;
      if (!isKnown && message.type === "result" && !message.is_error && message.result && message.num_turns > 0)
        link.warn(new Error("its reply came in no form that the guard knows"));
      return current.takes(message);
    },
  };
}
