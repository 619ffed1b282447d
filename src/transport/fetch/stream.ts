// A guarded stream from its first byte to its last: it reads, hangs up and sends again, as the reply says.

import type { Codec, Dialect } from "../../dialect/dialect.ts";
import { Sniffer } from "../../dialect/sniffer.ts";
import type { Json } from "../../json/json.ts";
import { ABORT_REASON } from "../../reply/notice.ts";
import type { Words } from "../../reply/reply.ts";
import { patienceAfter } from "../../reply/retry.ts";
import type { OnCall } from "../calls.ts";
import type { Guard } from "../guard.ts";
import { failOpen, guardReply, tellFault } from "../guard.ts";
import type { Wire } from "./attempt.ts";
import { Attempt } from "./attempt.ts";
import type { BodySource, GuardedBody } from "./body.ts";
import { createBody } from "./body.ts";
import type { Format } from "./frames.ts";
import { writeFrame } from "./frames.ts";
import type { Fetch, FetchCall, SentRequest } from "./request.ts";
import { signalOf } from "./request.ts";
import { formatOf, isByteStream } from "./response.ts";
import type { Upstream } from "./upstream.ts";
import { retryOf, send } from "./upstream.ts";

interface StreamOptions {
  guard: Guard;
  fetch: Fetch;
  format: Format;
  /** The request was for a dialect's address. */
  expectsDialect: boolean;
  onCall?: OnCall;
}

export class GuardedStream implements BodySource {
  readonly body: GuardedBody;
  private readonly options: StreamOptions;
  private readonly wire: Wire;
  private readonly signal: AbortSignal | null | undefined;
  /** Dropped, and with it the chance of a retry, when the stream is abandoned. */
  private call: FetchCall | undefined;
  private response: Response;
  private abort: Upstream["abort"] | undefined;
  private reader: ReadableStreamDefaultReader<Uint8Array> | undefined;
  private attempt: Attempt;
  private isCancelled = false;
  private readonly isStructured: boolean;
  private readonly startedAt: number;
  private readonly model: string | undefined;
  /** How long a later attempt may be silent. */
  private patienceMs: number | undefined;

  constructor(options: StreamOptions, request: SentRequest, response: Response, abort?: Upstream["abort"]) {
    const { call, model, leash, policy, isStructured, offersTools = false } = request;
    const { guard, format, expectsDialect, onCall } = options;
    const origin = () => ({
      model,
      dialect: this.wire.sniffer.dialect?.name ?? "unknown",
      usage: this.wire.sniffer.codec?.usage(),
    });
    const reply = guardReply(guard, { policy, leash, origin, isStructured });
    // What is neither labelled as a stream nor in a dialect is a whole document.
    const mayGuess = model !== undefined && formatOf(response, undefined) !== undefined;
    this.options = options;
    this.call = call;
    this.startedAt = request.startedAt;
    this.model = model;
    this.isStructured = Boolean(isStructured);
    this.signal = signalOf(call);
    this.response = response;
    this.abort = abort;
    this.body = createBody(isByteStream(response.body as ReadableStream), this);
    this.wire = {
      format,
      reply,
      offersTools,
      body: this.body,
      sniffer: new Sniffer(expectsDialect, mayGuess ? reply.hear : undefined),
      onCall: onCall && ((each) => failOpen(guard, () => onCall(each))),
      onFault: (error) => tellFault(guard, error),
    };
    this.attempt = new Attempt(this.wire);
  }

  read(): Promise<{ value?: Uint8Array }> {
    const reading = this.openReader().read();
    return this.patienceMs ? this.inTime(reading) : reading;
  }

  onChunk(chunk: Uint8Array | undefined, failure?: { error: unknown }): Promise<void> | undefined {
    if (this.isCancelled) return undefined;
    if (chunk) this.attempt.push(chunk);
    else this.attempt.end();
    if (this.wire.reply.state === "stopped") {
      return this.stop().catch((error) => {
        // Upstream is gone by now, so there is nothing left to pass on unguarded.
        this.wire.onFault(error);
        this.body.fail(new Error(ABORT_REASON));
      });
    }
    if (failure) this.body.fail(failure.error);
    else if (!chunk) this.body.close();
    return undefined;
  }

  onError(error: unknown): Promise<void> | undefined {
    if (!this.signal?.aborted) return this.onChunk(undefined, { error });
    this.attempt.hold.discard();
    // A second attempt may have broken before the abort, which is not the caller's concern.
    this.body.fail(this.wire.reply.attempts > 1 ? this.signal.reason : error);
    return undefined;
  }

  async cancel(reason: unknown): Promise<void> {
    this.isCancelled = true;
    this.attempt.hold.discard();
    // While a second request is under way there is no body to cancel.
    if (this.wire.reply.state === "stopped") this.abort?.(reason);
    else await this.openReader().cancel(reason);
  }

  /** A timer calls this, so an exception would end the process. It does so even if the rest of the set-up has failed. */
  onAbandoned(): void {
    this.call = undefined;
    failOpen(this.options.guard, () => this.wire.reply.forget());
  }

  /** A hang-up can wedge a server, and a proxy may queue the next request behind the loop that it never stopped. */
  private inTime<T>(waiting: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const giveUp = (): void => {
        const reason = new Error(ABORT_REASON);
        reject(reason);
        this.abort?.(reason);
        this.onSilence();
      };
      const timer = setTimeout(giveUp, this.patienceMs).unref();
      waiting.then(resolve, reject).finally(() => clearTimeout(timer));
    });
  }

  private onSilence(): void {
    const { guard } = this.options;
    const { attempts, state } = this.wire.reply;
    const facts = {
      model: this.model,
      attempt: attempts + Number(state === "stopped"),
      seconds: Math.round((this.patienceMs ?? 0) / 1000),
    };
    failOpen(guard, () => guard.onSilence?.({ event: "silence", ...facts }));
  }

  /** Not before the first read: fetch closes the connection of a response that is dropped unread and unlocked. */
  private openReader(): ReadableStreamDefaultReader<Uint8Array> {
    this.reader ??= (this.response.body as ReadableStream<Uint8Array>).getReader();
    return this.reader;
  }

  private async stop(): Promise<void> {
    const { reply, sniffer } = this.wire;
    const { codec, dialect } = sniffer;
    this.hangUp();
    const hasHalfCall = this.attempt.hold.hasLeaked || Boolean(codec?.hasHalfCall);
    const canClose =
      codec !== undefined && !codec.isTooLong && !(this.isStructured && dialect?.noticeChannel === "text");
    const { words, asksAgain } = reply.settle({ hasHalfCall, canClose });
    for (const each of words) this.say(each);
    this.body.flush();
    const response = asksAgain && dialect && codec ? await this.askAgain(dialect, codec) : undefined;
    if (this.signal?.aborted) {
      this.body.fail(this.signal.reason);
      reply.abort();
    } else if (response) this.resume(response);
    else this.end();
  }

  private hangUp(): void {
    const reason = new Error(ABORT_REASON);
    this.attempt.hold.discard();
    this.openReader()
      .cancel(reason)
      .catch(() => {});
    this.abort?.(reason);
  }

  /** The provider's next response, if the request can be changed and the provider agrees. */
  private async askAgain(dialect: Dialect, codec: Codec): Promise<Response | undefined> {
    const { call } = this;
    const { guard, fetch, format } = this.options;
    const retry = call && failOpen(guard, () => retryOf(call, dialect, codec));
    if (!retry) return undefined;
    this.patienceMs ??= patienceAfter(performance.now() - this.startedAt);
    try {
      const upstream = send(fetch, retry);
      this.abort = upstream.abort;
      const response = await this.inTime(upstream.response);
      if (!this.isCancelled && formatOf(response, format) === format) return response;
      upstream.abort(new Error(ABORT_REASON));
    } catch {
      // A provider that can't be reached is one that refuses.
    }
    return undefined;
  }

  private resume(response: Response): void {
    const { reply, sniffer } = this.wire;
    const { channel, text } = reply.resume();
    this.say({ channel: sniffer.dialect?.noticeChannel ?? channel, text });
    this.write(sniffer.codec?.resume());
    this.response = response;
    this.reader = undefined;
    this.attempt = new Attempt(this.wire);
  }

  private end(): void {
    const ending = this.wire.reply.end();
    if (ending instanceof Error) this.body.fail(ending);
    else {
      this.say(ending);
      this.write(this.wire.sniffer.codec?.end());
      this.body.close();
    }
  }

  private say({ channel, text }: Words): void {
    this.write(this.wire.sniffer.codec?.say(channel, text));
  }

  private write(events: Json[] = []): void {
    const { format, sniffer } = this.wire;
    for (const event of events) this.body.send(writeFrame(format, sniffer.dialect?.namesEvents, event));
  }
}
