// One of the gateway's turns in the Claude CLI. The messages are those of Claude Code 2.1.358.
import { randomUUID } from "node:crypto";
import type { Channel } from "../../detect/verdict.ts";
import { anthropic } from "../../dialect/anthropic/index.ts";
import { textIn } from "../../dialect/messages.ts";
import { isObject, type Json, listOf } from "../../json/json.ts";
import { NOTICE_LINE } from "../../turn/notice.ts";
import { EXPLAINING } from "../../turn/retry-note.ts";
import { type Ending, FAILURE_MESSAGE, isUnattended } from "../../turn/turn.ts";
import { ABILITIES } from "../abilities.ts";
import { type Link, OWN_ID_PREFIX } from "../harness/protocol.ts";
import { resultText, showsImage } from "../harness/results.ts";
import { HarnessTurn, type TurnControls } from "../harness/turn.ts";

const PROVIDER = new URL("https://api.anthropic.com");
const DELTAS: Record<string, [Channel, field: string] | undefined> = {
  text_delta: ["text", "text"],
  thinking_delta: ["thinking", "thinking"],
  input_json_delta: ["tool-args", "partial_json"],
};
const SUCCESS = { subtype: "success", is_error: false, stop_reason: "end_turn", terminal_reason: "completed" };
const FAILURE = { subtype: "error_during_execution", is_error: true, errors: [FAILURE_MESSAGE] };

/** What holds for all the turns of one process. */
export interface Session {
  model?: string;
  /** Claude is signed in to a plan, and so is not billed by the token. */
  isSubscription?: boolean;
  /** The gateway's part of it, which names the agent and the session. */
  systemPrompt?: string;
}

export class ClaudeTurn implements TurnControls {
  readonly turn: HarnessTurn;
  hasDeltas = false;
  /** The `uuid` of each of the guard's notes. Claude echoes them, and the gateway must not see that. */
  private readonly noteIds = new Set<string>();
  /** The ids of the replies whose usage is counted. Claude sends one `assistant` message for each block of a reply. */
  private readonly replyIds = new Set<string>();
  /** Of the current reply: its text, the usage in its `message_start`, and the block that is being written. */
  private text = "";
  private startUsage: Json;
  private block: { index: number; callId?: string; tool?: string } | undefined;
  /** The notice of the latest cut that was followed by another attempt. */
  private notice: string | undefined;
  /** Claude's `result`, which ends its turn. */
  private result: Json;

  /** `prompt` is the gateway's `user` message. */
  constructor(
    private readonly link: Link,
    { model, isSubscription, systemPrompt }: Session,
    private readonly prompt: Json,
  ) {
    const target = { provider: "claude-cli", url: PROVIDER, model, isSubscription };
    const facts = { target, prompt: textIn(prompt.message?.content), can: ABILITIES.claude };
    this.turn = new HarnessTurn(link, facts, this, systemPrompt);
  }

  /** OpenClaw 2026.9.6 ignores all output until it hears that its message has started a turn (`acceptMessage`). */
  isRefused(): boolean {
    return this.turn.isRefused(() => {
      this.result = { type: "result", num_turns: 0 };
      this.link.toGateway({ type: "command_lifecycle", command_uuid: this.prompt.uuid, state: "started" });
    });
  }

  /** Returns true to keep the message from the gateway. */
  fromClaude(message: Json): boolean {
    const { turn } = this;
    const { type, event } = message;
    if (type === "assistant") this.countUnstreamed(message.message ?? {});
    // A subagent's messages are not the reply.
    if (message.parent_tool_use_id) return false;
    if (turn.state === "over" && event?.type === "message_start") turn.reopen();
    if (turn.state === "over") return false;
    if (type === "result") return this.onResult(message);
    if (this.noteIds.has(message.uuid)) return true;
    if (event?.type === "message_start") this.onMessageStart(event.message ?? {});
    if (turn.state === "stopping" && (type === "stream_event" || type === "assistant")) return turn.withhold(message);
    if (type === "assistant" || type === "user") this.readCalls(listOf(message.message?.content));
    return type === "stream_event" && this.readEvent(event ?? {});
  }

  /** A plain interrupt also kills background subagents. The flag does for one interrupt what `perTaskStopAffordance` does for all. */
  interrupt(isCut: boolean): void {
    const request = { subtype: "interrupt", spare_background_tasks: isCut };
    this.link.toHarness({ type: "control_request", request_id: OWN_ID_PREFIX + randomUUID(), request });
  }

  retry(): void {
    this.sendNote(EXPLAINING.note);
    this.turn.onRetryAccepted();
    this.closeBlock();
  }

  write(text: string): void {
    if (this.block?.callId) this.closeBlock();
    this.text += text;
    this.notice = NOTICE_LINE.exec(text)?.[1];
    this.emit({ type: "content_block_delta", index: this.block?.index ?? 0, delta: { type: "text_delta", text } });
  }

  close(ending: Ending | undefined): void {
    const { errors: _, api_error_status: __, ...rest } = this.result;
    if (ending) this.write(ending.text);
    this.closeBlock();
    const outcome = ending?.isFailure ? FAILURE : { ...SUCCESS, result: this.text };
    this.link.toGateway(ending ? { ...rest, result: undefined, ...outcome } : this.result);
    this.notice = undefined;
  }

  /** The gateway takes the reply from `result`, which has only the last attempt. In unattended work a notice would defeat NO_REPLY. */
  private onResult(message: Json): boolean {
    const { turn, notice } = this;
    this.result = message;
    if (turn.onTurnEnd(message.is_error ? "failed" : "completed", message.result || message.errors?.[0])) return true;
    this.notice = undefined;
    if (!notice || message.is_error || isUnattended(turn.turn)) return false;
    this.link.toGateway({ ...message, result: `${notice}\n\n${message.result ?? ""}` });
    return true;
  }

  /** Counts a request whose reply was not streamed: a subagent's, or one that Claude repeats without streaming. */
  private countUnstreamed({ id, model, usage = {} }: Json): void {
    const tokens = !this.replyIds.has(id) && anthropic.usageOf(usage);
    this.replyIds.add(id);
    if (tokens) this.turn.onOtherRequest("finished", tokens, model);
  }

  private onMessageStart({ id, usage = {} }: Json): void {
    const { turn } = this;
    this.replyIds.add(id);
    if (turn.state !== "running") return;
    // The request before this one has broken off.
    if (turn.usage) turn.onOtherRequest("failed", turn.usage);
    turn.onReplyRestart();
    turn.usage = anthropic.usageOf(usage);
    this.startUsage = usage;
    this.text = "";
    // No hook was called: this Claude has none, or it has woken by itself. The request is under way, and counts.
    if (!turn.hasAskedLayers && turn.beforeRequest()) turn.onOutput();
  }

  private readEvent({ type, index, delta, content_block: block, usage }: Json): boolean {
    const { turn } = this;
    if (type === "content_block_start" && turn.state === "running") {
      turn.onOutput();
      this.block = { index, callId: block?.id, tool: block?.name };
      // Without the hook a note is a message, which Claude adds to this call's result. Between calls it would start a turn.
      const note = block?.type === "tool_use" && turn.takeNote();
      if (note) this.sendNote(note);
    }
    if (type === "content_block_stop") {
      if (this.block?.callId) turn.onWholeCall();
      this.block = undefined;
    }
    if (type === "message_delta") turn.usage = anthropic.usageOf({ ...this.startUsage, ...usage });
    if (type === "message_delta" && delta?.stop_reason) turn.onReplyEnd();
    const [channel, field = ""] = (type === "content_block_delta" && DELTAS[delta?.type]) || [];
    if (!channel || typeof delta[field] !== "string") return false;
    this.hasDeltas = true;
    if (turn.onDelta(channel, delta[field], channel === "tool-args" ? index : 0, this.block?.tool)) return true;
    if (channel === "text") this.text += delta.text;
    return false;
  }

  private readCalls(blocks: Json[]): void {
    for (const { type, id, name, input, tool_use_id, content, is_error } of blocks.filter(isObject)) {
      if (type === "tool_use") this.turn.onMessage({ calls: [{ id, name, args: input }] });
      if (type !== "tool_result") continue;
      const result = { id: tool_use_id, text: resultText(content), isError: is_error, hasImage: showsImage(content) };
      this.turn.onMessage({ results: [result] });
      // Text before a call is no part of the final reply.
      this.text = "";
    }
  }

  private sendNote(content: string): void {
    const uuid = randomUUID();
    const message = { role: "user", content };
    this.noteIds.add(uuid);
    this.link.toHarness({ type: "user", message, parent_tool_use_id: null, uuid, session_id: this.prompt.session_id });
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
