// One of the gateway's turns in the Codex app server. After a cut, Codex knows it by another id than the gateway.
import { randomUUID } from "node:crypto";
import type { Channel } from "../../detect/verdict.ts";
import { textIn } from "../../dialect/messages.ts";
import type { Json } from "../../json/json.ts";
import { EXPLAINING } from "../../turn/retry-note.ts";
import { type Ending, FAILURE_MESSAGE } from "../../turn/turn.ts";
import { usageOfPrompt } from "../../turn/usage.ts";
import { ABILITIES } from "../abilities.ts";
import type { Link } from "../harness/protocol.ts";
import { HarnessTurn, type TurnControls } from "../harness/turn.ts";
import { callIn } from "./calls.ts";

const PROVIDER = new URL("https://api.openai.com");
const OWN_MESSAGE = "llm-stream-guard";
const DELTAS: Record<string, Channel | undefined> = {
  "item/agentMessage/delta": "text",
  "item/reasoning/summaryTextDelta": "thinking",
  "item/reasoning/textDelta": "thinking",
};

/** Sends a request of the guard's own. The gateway never sees the response. */
export type Ask = (method: string, params: Json, onResponse?: (response: Json) => void) => void;

const isProse = (item: Json): boolean => item?.type === "agentMessage" || item?.type === "reasoning";

const withId = (message: Json, from: string, to: string): Json =>
  JSON.parse(JSON.stringify(message).replaceAll(from, to));

export class CodexTurn implements TurnControls {
  readonly turn: HarnessTurn;
  hasDeltas = false;
  private readonly link: Link;
  private readonly ask: Ask;
  /** The gateway's `turn/start`. */
  private readonly start: Json;
  private ids: { gateway: string; codex: string } | undefined;
  /** The message or the reasoning that is being written. */
  private item: Json;
  /** The model has finished an item since its last reply, or the last cut. */
  private hasOutput = false;
  private readonly calls: NonNullable<ReturnType<typeof callIn>>[] = [];
  private completed: Json;
  /** What the gateway has asked of the turn while it was between two of Codex's. */
  private waiting: Json[] = [];

  constructor(link: Link, ask: Ask, start: Json) {
    const model = start.model ?? start.collaborationMode?.settings?.model;
    const facts = {
      target: { provider: "codex", url: PROVIDER, model },
      prompt: textIn(start.input),
      can: ABILITIES.codex,
    };
    this.link = link;
    this.ask = ask;
    this.start = start;
    this.turn = new HarnessTurn(link, { ...facts, isStructured: Boolean(start.outputSchema) }, this);
  }

  /** Codex has named the turn, in its response or in `turn/started`, whichever comes first. */
  name(id: string): void {
    this.ids ??= { gateway: id, codex: id };
    if (this.turn.state !== "restarting") return;
    this.ids.codex = id;
    this.turn.onRetryAccepted();
    this.closeItem();
    this.sendWaiting();
  }

  /** Takes a request of the gateway's that names this turn: an interrupt, or more input. */
  takesRequest(request: Json): boolean {
    const { ids, turn } = this;
    if (!ids || (request.params.turnId ?? request.params.expectedTurnId) !== ids.gateway) return false;
    if (request.method === "turn/steer") turn.onPersonMessage();
    if (request.method === "turn/interrupt") turn.onGatewayAbort();
    if (turn.isBetweenTurns) return this.waiting.push(request) > 0;
    if (ids.codex === ids.gateway) return false;
    this.link.toHarness(withId(request, ids.gateway, ids.codex));
    return true;
  }

  takes(message: Json): boolean {
    const id = message.params?.turnId ?? message.params?.turn?.id ?? message.result?.turnId;
    const { ids } = this;
    if (message.method === "turn/started" && typeof id === "string") {
      this.name(id);
      return ids !== undefined && ids.codex === id && ids.gateway !== id;
    }
    if (!ids || id !== ids.codex) return false;
    if (ids.codex === ids.gateway) return this.read(message);
    const renamed = withId(message, ids.codex, ids.gateway);
    if (!this.read(renamed)) this.link.toGateway(renamed);
    return true;
  }

  interrupt(): void {
    this.ask("turn/interrupt", { threadId: this.start.threadId, turnId: this.ids?.codex });
  }

  /** With all the first turn's options: the gateway's relay to OpenAI refuses a turn that lacks its metadata. */
  retry(): void {
    const { toolOutput: _, ...options } = this.start;
    this.hasOutput = false;
    this.ask("turn/start", { ...options, ...this.input(EXPLAINING.note) }, ({ result }) => {
      const turnId = result?.turn?.id;
      if (typeof turnId !== "string") this.turn.onRetryRefused();
      // It has come too late, and nobody would be watching it.
      else if (this.turn.state === "over") this.ask("turn/interrupt", { threadId: this.start.threadId, turnId });
      else this.name(turnId);
    });
  }

  steer(note: string): void {
    const { threadId, responsesapiClientMetadata } = this.start;
    this.ask("turn/steer", {
      threadId,
      expectedTurnId: this.ids?.codex,
      responsesapiClientMetadata,
      ...this.input(note),
    });
  }

  write(text: string): void {
    // The gateway doesn't deliver commentary, so a last word needs a message of its own.
    if (this.item?.type !== "agentMessage" || (this.turn.state === "over" && this.item.phase === "commentary")) {
      this.closeItem();
      this.item = { type: "agentMessage", id: `msg_${randomUUID()}`, text: "", phase: null };
      this.emit("item/started", { item: this.item, startedAtMs: Date.now() });
    }
    this.item.text += text;
    this.emit("item/agentMessage/delta", { itemId: this.item.id, delta: text });
  }

  close(guardsEnding: Ending | undefined): void {
    const error = guardsEnding?.isFailure ? new Error(FAILURE_MESSAGE) : guardsEnding?.error;
    if (guardsEnding && !error) this.write(guardsEnding.text);
    const items = this.item?.type === "agentMessage" && !error ? [this.item] : [];
    const ending = error
      ? { status: "failed", error: { message: error.message } }
      : { status: "completed", error: null };
    const { params } = this.completed;
    this.closeItem();
    this.link.toGateway({
      ...this.completed,
      params: { ...params, turn: { ...params.turn, ...(guardsEnding && { ...ending, items }) } },
    });
    this.sendWaiting();
  }

  /** Codex answers them, if only to say that the turn is over. */
  sendWaiting(): void {
    const { gateway = "", codex = "" } = this.ids ?? {};
    for (const request of this.waiting.splice(0)) this.link.toHarness(withId(request, gateway, codex));
  }

  private read(message: Json): boolean {
    const { turn } = this;
    const { method, params: { item, delta, itemId } = {} } = message;
    if (method === "turn/completed") {
      const { status, error } = message.params.turn;
      this.completed = message;
      return turn.onTurnEnd(status === "completed" || status === "failed" ? status : "interrupted", error?.message);
    }
    if (item?.clientId === OWN_MESSAGE) return true;
    const channel = DELTAS[method];
    if (turn.state === "stopping") return (channel !== undefined || isProse(item)) && turn.withhold(message);
    if (method === "error" && message.params.willRetry) turn.onReplyRestart();
    // The gateway fails a turn for this alone, and a second attempt that comes to nothing is to end well.
    if (method === "error") return turn.isRetrying && !message.params.willRetry;
    if (method === "item/started" && item?.type !== "userMessage") turn.onOutput();
    if (method === "item/started" && isProse(item)) this.item = { ...item };
    if (method === "item/completed" && item?.id === this.item?.id) this.item = undefined;
    if (method === "item/completed" && item?.type !== "userMessage") {
      this.hasOutput = true;
      const call = callIn(item);
      if (call) this.calls.push(call);
    }
    // Codex tells the tokens after each response, and may tell them at other times.
    if (method === "thread/tokenUsage/updated" && this.hasOutput && !this.item) {
      this.hasOutput = false;
      const { inputTokens, outputTokens, cachedInputTokens } = message.params.tokenUsage?.last ?? {};
      const calls = this.calls.splice(0);
      turn.usage = usageOfPrompt(inputTokens, outputTokens, cachedInputTokens);
      turn.onReplyEnd();
      turn.onMessage({ calls: calls.flatMap((each) => each.calls) });
      turn.onMessage({ results: calls.flatMap((each) => each.results) });
      turn.onStepEnd();
    }
    if (!channel || typeof delta !== "string") return false;
    this.hasDeltas = true;
    if (turn.onDelta(channel, delta)) return true;
    if (channel === "text" && this.item && itemId === this.item.id) this.item.text += delta;
    return false;
  }

  private input(text: string): Json {
    return { input: [{ type: "text", text, text_elements: [] }], clientUserMessageId: OWN_MESSAGE };
  }

  private closeItem(): void {
    if (this.item) this.emit("item/completed", { item: this.item, completedAtMs: Date.now() });
    this.item = undefined;
  }

  private emit(method: string, params: Json): void {
    this.link.toGateway({ method, params: { threadId: this.start.threadId, turnId: this.ids?.gateway, ...params } });
  }
}
