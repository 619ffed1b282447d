// One of the gateway's turns in the Codex app server. After a cut, Codex knows it by another id than the gateway.
import { randomUUID } from "node:crypto";
import type { Channel } from "../../detect/verdict.ts";
import { textIn } from "../../dialect/messages.ts";
import { type Json, listOf } from "../../json/json.ts";
import { NOTICE_LINE } from "../../turn/notice.ts";
import { EXPLAINING } from "../../turn/retry-note.ts";
import { type Ending, FAILURE_MESSAGE } from "../../turn/turn.ts";
import { ABILITIES } from "../abilities.ts";
import type { Link } from "../harness/protocol.ts";
import { HarnessTurn, type TurnControls } from "../harness/turn.ts";
import { isCallItem, isRawCall, StepCalls } from "./calls.ts";
import { turnIdOf, usageIn, withTurnId } from "./messages.ts";

const PROVIDER = new URL("https://api.openai.com");
/** The `clientUserMessageId` of the guard's notes. Codex echoes it, and the gateway must not see the echo. */
const OWN_MESSAGE_ID = "llm-stream-guard";
const DELTAS: Record<string, Channel | undefined> = {
  "item/agentMessage/delta": "text",
  "item/reasoning/summaryTextDelta": "thinking",
  "item/reasoning/textDelta": "thinking",
};
/** How OpenClaw 2026.9.6 tells Codex that its final text is not delivered (`buildHarnessVisibleReplyGuidance`). */
const MESSAGE_TOOL_GUIDANCE = "message(action=send)";
/** In such a chat every message may start a turn, and the gateway's own routes post no ending either. */
const GROUP_SESSION = /:(group|channel):/;
const UNREAD_MESSAGE = "Your last message did not reach the model, so please send it again.";

/** Each sends a request of the guard's own. The other side never sees the response. */
export type Rpc = Record<
  "askCodex" | "askGateway",
  (method: string, params: Json, onResponse?: (response: Json) => void) => void
>;

const isProse = (item: Json): boolean => /^(agentMessage|reasoning|message)$/.test(item?.type);
const textInput = (text: string): Json => ({ type: "text", text, text_elements: [] });

export class CodexTurn implements TurnControls {
  readonly turn: HarnessTurn;
  hasDeltas = false;
  private ids: { gateway: string; codex: string } | undefined;
  /** The message or the reasoning that is being written. */
  private openItem: Json;
  private readonly calls: StepCalls;
  /** Of the current step. `isReported`: the layers have its usage. */
  private step = { hasCall: false, hasAnswer: false, isReported: false };
  /** Codex's `turn/completed`. */
  private completed: Json;
  /** The gateway's requests that came between two of Codex's turns. */
  private deferred: Json[] = [];
  /** The `turn/steer` requests with the person's messages that Codex has yet to read. An interrupt drops them. */
  private unread: Json[] = [];

  /** `start` holds the parameters of the gateway's `turn/start`. */
  constructor(
    private readonly link: Link,
    private readonly rpc: Rpc,
    private readonly start: Json,
    known: { model?: string; isSubscription?: boolean },
  ) {
    const model = start.model ?? start.collaborationMode?.settings?.model ?? known.model;
    const target = { ...known, provider: "codex", url: PROVIDER, model };
    const facts = { target, prompt: textIn(start.input), isStructured: Boolean(start.outputSchema) };
    this.turn = new HarnessTurn(link, { ...facts, can: ABILITIES.codex }, this);
    this.calls = new StepCalls(start.cwd ?? undefined);
  }

  /** If a layer refuses the turn, the guard answers the gateway's request in Codex's place. */
  isRefused(requestId: Json): boolean {
    return this.turn.isRefused(() => {
      const turn = { id: randomUUID(), items: [], status: "inProgress", error: null };
      const params = { threadId: this.start.threadId, turn };
      this.onStarted(turn.id);
      this.completed = { method: "turn/completed", params };
      this.link.toGateway({ id: requestId, result: { turn } });
      this.link.toGateway({ method: "turn/started", params });
    });
  }

  /** Codex has given the turn an id, in its response or in `turn/started`, whichever comes first. */
  onStarted(id: string): void {
    this.ids ??= { gateway: id, codex: id };
    if (this.turn.state !== "restarting") return;
    this.ids.codex = id;
    this.turn.onRetryAccepted();
    this.closeItem();
    // The gateway waits for this item to learn that a message was read (`confirmConsumed` in its Codex plugin).
    for (const { params } of this.unread.splice(0)) {
      this.openNewItem({ type: "userMessage", clientId: params.clientUserMessageId ?? null, content: params.input });
      this.closeItem();
    }
    this.sendDeferred();
  }

  /** Takes an interrupt or more input for this turn. Returns true to keep it from Codex. */
  fromGateway(request: Json): boolean {
    const { ids, turn } = this;
    if (!ids || turnIdOf(request) !== ids.gateway) return false;
    if (request.method === "turn/steer") turn.onPersonMessage();
    if (request.method === "turn/interrupt") turn.onGatewayAbort();
    if (turn.isBetweenTurns) return this.deferred.push(request) > 0;
    if (request.method === "turn/steer") this.unread.push(request);
    if (ids.codex !== ids.gateway) this.link.toHarness(withTurnId(request, ids.codex));
    return ids.codex !== ids.gateway;
  }

  /** Also after the turn's end, since the gateway needs Codex's answer, if only that the turn is over. */
  sendDeferred(): void {
    for (const request of this.deferred.splice(0)) {
      if (request.method === "turn/steer") this.unread.push(request);
      this.link.toHarness(withTurnId(request, this.ids?.codex ?? ""));
    }
  }

  onSteerResponse(request: Json, response: Json): boolean {
    if (response.error) this.unread = this.unread.filter((each) => each !== request);
    return this.fromCodex(response);
  }

  /** Returns true to keep the message from the gateway. `endsStep`: it reports the tokens of a new request. */
  fromCodex(message: Json, endsStep = false): boolean {
    const id = turnIdOf(message);
    const { ids } = this;
    if (message.method === "turn/started" && typeof id === "string") {
      this.onStarted(id);
      return ids !== undefined && ids.codex === id && ids.gateway !== id;
    }
    if (!ids || id !== ids.codex) return false;
    if (ids.codex === ids.gateway) return this.read(message, endsStep);
    const renamed = withTurnId(message, ids.gateway);
    if (!this.read(renamed, endsStep)) this.link.toGateway(renamed);
    return true;
  }

  interrupt(): void {
    this.rpc.askCodex("turn/interrupt", { threadId: this.start.threadId, turnId: this.ids?.codex });
  }

  /** With all the first turn's options: the gateway's relay to OpenAI refuses a turn that lacks its metadata. */
  retry(): void {
    const { toolOutput: _, ...options } = this.start;
    const input = [textInput(EXPLAINING.note), ...this.unread.flatMap(({ params }) => listOf(params.input))];
    this.step = { hasCall: false, hasAnswer: false, isReported: false };
    this.rpc.askCodex("turn/start", { ...options, input, clientUserMessageId: OWN_MESSAGE_ID }, ({ result }) => {
      const turnId = result?.turn?.id;
      if (typeof turnId !== "string") this.turn.onRetryRefused();
      else if (this.turn.state !== "over") this.onStarted(turnId);
      // The gateway's turn has ended meanwhile, so nobody would be watching this one.
      else this.rpc.askCodex("turn/interrupt", { threadId: this.start.threadId, turnId });
    });
  }

  write(text: string): void {
    // The gateway doesn't deliver commentary, so an ending needs a message of its own.
    if (this.openItem?.type !== "agentMessage" || (this.turn.state === "over" && this.openItem.phase === "commentary"))
      this.openNewItem({ type: "agentMessage", text: "", phase: null });
    this.openItem.text += text;
    this.emit("item/agentMessage/delta", { itemId: this.openItem.id, delta: text });
  }

  close(ending: Ending | undefined): void {
    const error = ending?.isFailure ? FAILURE_MESSAGE : ending?.error?.message;
    if (!ending || error) {
      this.complete(error ? { status: "failed", error: { message: error }, items: [] } : {});
      return;
    }
    const unread = this.unread.length > 0 ? `\n\n${UNREAD_MESSAGE}` : "";
    this.write(ending.text + unread);
    const outcome = { status: "completed", error: null, items: [this.openItem] };
    this.closeItem();
    if (!this.needsMessageTool()) {
      this.complete(outcome);
      return;
    }
    const message = (NOTICE_LINE.exec(ending.text)?.[1] ?? ending.text) + unread;
    const call = { callId: `call_${randomUUID()}`, tool: "message", arguments: { action: "send", message } };
    this.rpc.askGateway("item/tool/call", { ...this.address(), ...call }, () => this.complete(outcome));
  }

  private needsMessageTool(): boolean {
    const guidance = String(this.start.additionalContext?.openclaw_source_delivery?.value);
    return guidance.includes(MESSAGE_TOOL_GUIDANCE) && !GROUP_SESSION.test(this.turn.turn.caller.session ?? "");
  }

  private complete(outcome: Json): void {
    const { params } = this.completed;
    this.closeItem();
    this.link.toGateway({ ...this.completed, params: { ...params, turn: { ...params.turn, ...outcome } } });
    this.sendDeferred();
  }

  private read(message: Json, endsStep: boolean): boolean {
    const { turn } = this;
    const { method, params = {} } = message;
    const { item, delta } = params;
    if (method === "turn/completed") {
      const { status, error } = params.turn;
      this.completed = message;
      return turn.onTurnEnd(status === "completed" || status === "failed" ? status : "interrupted", error?.message);
    }
    if (item?.clientId === OWN_MESSAGE_ID) return true;
    if (method === "item/started" && item?.type === "userMessage") {
      const place = this.unread.findIndex((request) => textIn(request.params.input) === textIn(item.content));
      if (place >= 0) this.unread.splice(place, 1);
    }
    const channel = DELTAS[method];
    if (turn.state === "stopping") return (channel !== undefined || isProse(item)) && turn.withhold(message);
    if (method === "error" && params.willRetry) turn.onReplyRestart();
    // This alone makes the gateway fail the turn, and a second attempt that fails should end with the guard's notice.
    if (method === "error") return turn.isRetrying && !params.willRetry;
    if (item) this.readItem(method, item);
    // This comes before the reply's calls have run, but only in a thread that has raw items.
    if (method === "rawResponse/completed") this.endReply(params.usage);
    if (endsStep) this.endStep(params.tokenUsage?.last);
    if (!channel || typeof delta !== "string") return false;
    this.hasDeltas = true;
    if (turn.onDelta(channel, delta)) return true;
    if (channel === "text" && this.openItem && params.itemId === this.openItem.id) this.openItem.text += delta;
    return false;
  }

  private readItem(method: string, item: Json): void {
    if (method === "item/started" && isProse(item)) {
      if (!this.step.isReported) this.turn.onOutput();
      this.openItem = { ...item };
    }
    if (method === "item/started" ? isCallItem(item) : isRawCall(item)) this.onCall();
    if (method === "rawResponseItem/completed") this.calls.addRawItem(item);
    if (method !== "item/completed") return;
    if (item.id === this.openItem?.id) this.openItem = undefined;
    if (isCallItem(item)) this.calls.addItem(item);
    this.step.hasAnswer ||= item.type === "agentMessage" && item.phase !== "commentary";
  }

  /** Codex reads new input before its next request, and makes one more request for it if none was due. Now one is due. */
  private onCall(): void {
    const { threadId, responsesapiClientMetadata } = this.start;
    const note = this.turn.takeNote();
    this.step.hasCall = true;
    if (!this.step.isReported) this.turn.onOutput();
    if (!note) return;
    const message = { input: [textInput(note)], clientUserMessageId: OWN_MESSAGE_ID, responsesapiClientMetadata };
    this.rpc.askCodex("turn/steer", { threadId, expectedTurnId: this.ids?.codex, ...message });
  }

  private endReply(counts: Json): void {
    this.step.isReported = true;
    this.turn.usage = usageIn(counts);
    this.turn.onReplyEnd();
  }

  private endStep(counts: Json): void {
    const { turn, step } = this;
    const { calls, results } = this.calls.take();
    if (!step.isReported) this.endReply(counts);
    this.step = { hasCall: false, hasAnswer: false, isReported: false };
    if (calls.length > 0) {
      turn.onMessage({ calls });
      turn.onMessage({ results });
    }
    const isLast = step.hasAnswer && !step.hasCall && this.unread.length === 0;
    // Codex sends its next request within a millisecond or two, sooner than an interrupt arrives, so that one counts.
    if (!isLast && turn.beforeRequest()) turn.onOutput();
  }

  private openNewItem(fields: Json): void {
    this.closeItem();
    this.openItem = { id: `msg_${randomUUID()}`, ...fields };
    this.emit("item/started", { item: this.openItem, startedAtMs: Date.now() });
  }

  private closeItem(): void {
    if (this.openItem) this.emit("item/completed", { item: this.openItem, completedAtMs: Date.now() });
    this.openItem = undefined;
  }

  private address(): Json {
    return { threadId: this.start.threadId, turnId: this.ids?.gateway };
  }

  private emit(method: string, params: Json): void {
    this.link.toGateway({ method, params: { ...this.address(), ...params } });
  }
}
