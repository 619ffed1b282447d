// The events of one reply, from its first attempt to its last. It carries them for the gateway, and does as the reply says.
import type { Channel } from "../../detect/verdict.ts";
import { signsThinking } from "../../dialect/openclaw/history.ts";
import { runsAtOnce, ShownReply } from "../../dialect/openclaw/shown.ts";
import type { Json } from "../../json/json.ts";
import type { TextDelta } from "../../turn/delta.ts";
import type { Guard } from "../../turn/guard.ts";
import { ABORT_REASON } from "../../turn/notice.ts";
import { type Connection, Reply } from "../../turn/reply.ts";
import type { Ending, Turn } from "../../turn/turn.ts";
import { type TokenUsage, usageOf } from "../../turn/usage.ts";
import { messageOf } from "../../util/errors.ts";
import type { OuterRequest } from "../outer.ts";
import { finalMessage } from "./final-message.ts";
import { type EventStream, retryOf, type StreamArguments, type StreamFunction } from "./request.ts";

const CHANNELS: Record<string, Channel | undefined> = {
  text_delta: "text",
  thinking_delta: "thinking",
  toolcall_delta: "tool-args",
};

const isLast = (event: Json): boolean => event?.type === "done" || event?.type === "error";

export class AgentStream implements Connection, OuterRequest {
  isRetry = false;
  /** Its own, until fetch takes over. */
  private reply: Reply;
  /** Fetch judges this reply, or the guard has failed. */
  private isPassing = false;
  private readonly shown: ShownReply;
  /** The provider's stream of the present attempt. */
  private stream: Promise<EventStream> | undefined;
  private hangingUp = new AbortController();
  private usage: TokenUsage | undefined;
  /** The guard's own events, which go out before any more of the provider's. */
  private readonly outbox: Json[] = [];
  /** Set once the guard has written the end of the reply itself. */
  private closed: { ending: Ending | undefined } | undefined;
  /** The provider's last event, or its failure, has gone to the gateway. */
  private isOver = false;

  constructor(
    private readonly guard: Guard,
    readonly turn: Turn,
    private readonly send: StreamFunction,
    private readonly args: StreamArguments,
    readonly isEdited: boolean,
  ) {
    this.reply = new Reply(guard, turn, this, guard.judgeReply(turn));
    this.shown = new ShownReply(args[0]);
  }

  async *events(): AsyncGenerator<Json> {
    try {
      while (!this.closed) {
        // A later attempt is sent only now, when the stream of the one before has been let go.
        const stream = this.ask(this.isRetry ? retryOf(this.args) : this.args);
        this.stream = stream;
        try {
          for await (const event of await stream) {
            const next = this.isPassing ? this.passed(event) : this.judged(event);
            while (this.outbox.length > 0) yield this.outbox.shift();
            if (this.closed || this.stream !== stream) break;
            if (isLast(next)) {
              this.onProviderEnd(next.type === "error" ? (next.error?.errorMessage ?? "an error") : undefined);
              return yield this.lastEvent(next);
            }
            if (next) yield next;
          }
          if (!this.closed && this.stream === stream && !this.takesFailure()) return;
        } catch (error) {
          if (this.closed || this.stream !== stream || this.takesFailure()) continue;
          this.onProviderEnd(messageOf(error));
          throw error;
        }
      }
      yield* this.outbox.splice(0);
    } finally {
      this.isOver = true;
      // A request that was refused has no attempt to report.
      if (this.stream) this.guard.failOpen(() => this.reply.finish());
    }
    const { ending } = this.closed;
    if (!ending || (ending.error && !ending.isFailure)) throw ending?.error ?? this.args[2]?.signal?.reason;
  }

  /** The message that the gateway is to store. Not the last event's: the gateway's wrappers make their repairs here. */
  async result(): Promise<Json> {
    return this.finalOf(this.closed ? this.shown.message() : this.shown.whole(await (await this.stream)?.result()));
  }

  takeOver(reply: Reply): void {
    if (this.isRetry) return;
    this.reply = reply;
    this.isPassing = true;
  }

  describe(): ReturnType<Connection["describe"]> {
    return { dialect: String(this.args[0].api), usage: this.usage };
  }

  isAborted(): boolean {
    return this.args[2]?.signal?.aborted ?? false;
  }

  /** The thinking of a cut attempt is not stored. */
  write({ channel, text }: TextDelta): void {
    if (channel === "text") this.outbox.push(...this.shown.say(text));
  }

  /** This comes before the loop over the events is left, which unhooks the signal and lets the provider go on. */
  hangUp(onStopped: () => void): void {
    this.hangingUp.abort(new Error(ABORT_REASON));
    onStopped();
  }

  retry(): void {
    this.isRetry = true;
    this.stream = undefined;
  }

  /** Where thinking is signed, the history is rebuilt by the notice. Elsewhere, reasoning that was cut needs no word. */
  resume({ channel, text }: TextDelta): void {
    this.write({ channel: signsThinking(this.args[0].api) ? "text" : channel, text });
    this.shown.resume();
  }

  close(ending: Ending | undefined): void {
    this.closed = { ending };
    if (!ending || (ending.error && !ending.isFailure)) return;
    this.write({ channel: "text", text: ending.text });
    for (const event of this.shown.close()) this.outbox.push(isLast(event) ? this.lastEvent(event) : event);
  }

  /** Ends the reply where it stands. Returns false if it had already ended. */
  stop(ending: Ending): boolean {
    if (this.closed || this.isOver) return false;
    this.close({ ...ending, text: this.shown.hasText ? `\n\n${ending.text}` : ending.text });
    this.hangingUp.abort(new Error(ABORT_REASON));
    return true;
  }

  /** OpenClaw 2026.9.6 aborts the request of a provider that stays silent, with a reason of this name. */
  private onProviderEnd(error: string | undefined): void {
    this.isOver = true;
    const isTimeout = this.args[2]?.signal?.reason?.name === "TimeoutError";
    if (error === undefined || isTimeout || !this.isAborted()) this.guard.onProviderResult(this.turn, error);
  }

  /** An event that is not judged here. It is still followed, so that `stop` can close the reply. */
  private passed(event: Json): Json {
    if (event && !this.closed) this.shown.add(event);
    return event;
  }

  private ask([model, context, options]: StreamArguments): Promise<EventStream> {
    this.hangingUp = new AbortController();
    const signal = AbortSignal.any([this.hangingUp.signal, ...(options?.signal ? [options.signal] : [])]);
    return new Promise((resolve) => resolve(this.send(model, context, { ...options, signal })));
  }

  /** Returns the event as the gateway is to get it, if at all. Nothing is held: a call runs only if the last message has it. */
  private judged(event: Json): Json {
    const { reply } = this;
    try {
      const { type, delta, contentIndex, toolCall, partial } = event;
      if (this.closed) return undefined;
      if (type !== "error") reply.onRetryAccepted();
      if (isLast(event)) this.usage = usageOf((event.message ?? event.error)?.usage);
      if (type === "error" && this.takesFailure()) return undefined;
      if (this.isRetry) reply.startDeadline();
      const channel = CHANNELS[type];
      if (channel === "tool-args")
        reply.onDelta(channel, delta ?? "", contentIndex, partial?.content?.[contentIndex]?.name);
      else if (channel) reply.onDelta(channel, delta ?? "");
      const call = type === "toolcall_end" && toolCall;
      const whole = call ? { id: call.id, name: call.name, args: JSON.stringify(call.arguments) } : undefined;
      if (reply.endFrame(runsAtOnce(event) ? "complete" : undefined, type === "done", whole) === "stop") {
        reply.cut();
        return undefined;
      }
      if (isLast(event)) reply.finish();
      return reply.mayCut ? this.shown.add(event) : this.passed(event);
    } catch (error) {
      this.isPassing = true;
      this.guard.fault(error);
      return event;
    }
  }

  /** The failure of a later attempt is not the gateway's business: the reply then ends with the notice. */
  private takesFailure(): boolean {
    const { reply } = this;
    if (this.isPassing || this.isAborted()) return false;
    if (reply.state === "retrying") reply.onRetryRefused();
    else if (reply.onBreakOff() === "stop") reply.cut();
    return this.closed !== undefined;
  }

  private finalOf(message: Json): Json {
    const ending = this.closed?.ending ?? this.reply.ending;
    if (!ending && this.reply.attempts === 1) return message;
    return this.guard.failOpen(() => finalMessage(message, this.turn, ending)) ?? message;
  }

  private lastEvent(event: Json): Json {
    const given = event.message ?? event.error;
    const message = this.finalOf(given);
    if (message === given) return event;
    return message.stopReason === "error" ? { type: "error", reason: "error", error: message } : { ...event, message };
  }
}
