// The events of one reply, from its first attempt to its last: it reads, hangs up and asks again, as the reply says.

import type { Channel } from "../../detect/verdict.ts";
import type { Json } from "../../json/json.ts";
import { ABORT_REASON } from "../../reply/notice.ts";
import type { Reply } from "../../reply/reply.ts";
import { patienceAfter, raiseTemperature } from "../../reply/retry.ts";
import { type CallListener, createCallListener } from "../calls.ts";
import { failOpen, type Guard, guardReply, tellFault } from "../guard.ts";
import { noteAfter, signsThinking } from "./history.ts";
import type { AgentRequest, EventStream, StreamFunction } from "./request.ts";
import { runsAtOnce, ShownReply } from "./shown.ts";

const CHANNELS: Record<string, Channel | undefined> = {
  text_delta: "text",
  thinking_delta: "thinking",
  toolcall_delta: "tool-args",
};

interface Sent {
  stream: Promise<EventStream>;
  abort(): void;
}

export class AgentStream {
  /** Another transport judges this reply, or the guard has failed. */
  isAside = false;
  hasAskedAgain = false;
  /** The message that the gateway is to store. */
  result: (() => Promise<Json>) | undefined;
  private readonly guard: Guard;
  private readonly send: StreamFunction;
  private readonly request: AgentRequest;
  private readonly reply: Reply;
  private readonly shown: ShownReply;
  private readonly calls: CallListener | undefined;
  private readonly startedAt = performance.now();

  constructor(guard: Guard, send: StreamFunction, request: AgentRequest) {
    const { model, policy, leash } = request;
    const origin = () => ({ model: model.id, dialect: String(model.api) });
    const onCall = guard.callListener?.();
    this.guard = guard;
    this.send = send;
    this.request = request;
    this.reply = guardReply(guard, { policy, leash, origin });
    this.shown = new ShownReply(model);
    this.calls = onCall && createCallListener((call) => failOpen(guard, () => onCall(call)), this.reply.hear);
  }

  async *events(): AsyncGenerator<Json> {
    const { reply, request } = this;
    if (request.ending !== undefined) return yield* this.close(request.ending);
    for (let sent = this.ask(request.context, request.options); ; sent = this.askAgain()) {
      const deadline = this.hasAskedAgain ? this.deadlineFor(sent) : undefined;
      let isRefused = this.hasAskedAgain;
      try {
        const stream = await sent.stream;
        // Not the last event's message: the gateway's wrappers make their repairs in `result`.
        this.result = async () => this.shown.whole(await stream.result());
        for await (const event of stream) {
          deadline?.refresh();
          if (isRefused && event?.type !== "error") {
            isRefused = false;
            yield* this.resume();
          }
          const next = isRefused ? undefined : this.judged(event);
          if (this.isStopped()) {
            // First, since leaving the loop unhooks the signal, and the provider would go on.
            sent.abort();
            break;
          }
          if (next) yield next;
          if (next?.type === "done" || next?.type === "error") return;
        }
        if (!this.isStopped() && !this.breaksOff()) return;
      } catch (error) {
        if (!this.isStopped() && !this.breaksOff()) throw error;
      } finally {
        clearTimeout(deadline);
      }
      const { words = [], asksAgain = false } = isRefused ? {} : reply.settle({ hasHalfCall: false, canClose: true });
      for (const { channel, text } of words) if (channel === "text") yield* this.shown.say(text);
      if (!asksAgain || request.options?.signal?.aborted) return yield* this.end();
    }
  }

  private ask(context: Json, options: Json): Sent {
    const own = new AbortController();
    const signal = options?.signal ? AbortSignal.any([options.signal, own.signal]) : own.signal;
    const { send, request } = this;
    const stream = new Promise<EventStream>((resolve) => resolve(send(request.model, context, { ...options, signal })));
    return { stream, abort: () => own.abort(new Error(ABORT_REASON)) };
  }

  private askAgain(): Sent {
    const { context, model } = this.request;
    const options = { ...this.request.options };
    const messages = [...context.messages, ...noteAfter(context.messages.at(-1), model)];
    raiseTemperature(options);
    this.hasAskedAgain = true;
    return this.ask({ ...context, messages }, options);
  }

  private deadlineFor(sent: Sent): NodeJS.Timeout {
    const ms = patienceAfter(performance.now() - this.startedAt);
    const silence = { model: this.request.model.id, attempt: this.reply.attempts + 1, seconds: Math.round(ms / 1000) };
    return setTimeout(() => {
      sent.abort();
      failOpen(this.guard, () => this.guard.onSilence?.({ event: "silence", ...silence }));
    }, ms).unref();
  }

  /** Nothing is held, since a call that is not in the final message never runs. */
  private judged(event: Json): Json {
    const { reply } = this;
    try {
      if (this.isAside) return event;
      const { type, delta, contentIndex, toolCall } = event;
      if (type === "error" && this.breaksOff()) return undefined;
      const channel = CHANNELS[type];
      if (channel && typeof delta === "string") reply.hear(channel, delta, channel === "tool-args" ? contentIndex : 0);
      if (reply.step(runsAtOnce(event) ? "complete" : undefined, type === "done") === "stop") return undefined;
      if (type === "toolcall_end" && toolCall)
        this.calls?.step(undefined, { id: toolCall.id, name: toolCall.name, args: JSON.stringify(toolCall.arguments) });
      return reply.mayCut ? this.shown.add(event) : event;
    } catch (error) {
      this.isAside = true;
      tellFault(this.guard, error);
      return event;
    }
  }

  private isStopped(): boolean {
    return this.reply.state === "stopped";
  }

  /** Whether a failure is that of a later attempt, which is not the gateway's business. */
  private breaksOff(): boolean {
    return !this.isAside && !this.request.options?.signal?.aborted && this.reply.breakOff(false) === "stop";
  }

  private *resume(): Generator<Json> {
    const { channel, text } = this.reply.resume();
    // Where thinking is signed, the history is rebuilt by the notice. Elsewhere, reasoning that was cut needs no word.
    if (channel === "text" || signsThinking(this.request.model.api)) yield* this.shown.say(text);
    this.shown.resume();
  }

  private *end(): Generator<Json> {
    const { signal } = this.request.options ?? {};
    if (signal?.aborted) {
      this.reply.abort();
      throw signal.reason;
    }
    const ending = this.reply.end();
    if (ending instanceof Error) throw ending;
    yield* this.close(ending.text);
  }

  private *close(text: string): Generator<Json> {
    yield* this.shown.say(text);
    this.result = async () => this.shown.message();
    yield* this.shown.close();
  }
}
