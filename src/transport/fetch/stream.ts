// A guarded response from its first byte to its last. It carries bytes for the client, and does as the reply says.
import { Sniffer } from "../../dialect/sniffer.ts";
import type { Json } from "../../json/json.ts";
import type { TextDelta } from "../../turn/delta.ts";
import type { Guard } from "../../turn/guard.ts";
import { ABORT_REASON } from "../../turn/notice.ts";
import { type Connection, Reply } from "../../turn/reply.ts";
import type { Ending, Turn } from "../../turn/turn.ts";
import { Attempt, type Wire } from "./attempt.ts";
import { type BodySource, createBody, type GuardedBody } from "./body.ts";
import { type Fetch, type FetchCall, signalOf } from "./call.ts";
import { type Format, writeFrame } from "./frames.ts";
import type { SentRequest } from "./request.ts";
import { formatOf, isByteStream } from "./response.ts";
import { retryOf, send, type Upstream } from "./upstream.ts";

interface StreamOptions {
  guard: Guard;
  fetch: Fetch;
  format: Format;
  /** The request was for a dialect's address. */
  expectsDialect: boolean;
}

export class GuardedStream implements BodySource, Connection {
  readonly body: GuardedBody;
  readonly reply: Reply;
  private readonly wire: Wire;
  private readonly turn: Turn;
  private readonly signal: AbortSignal | null | undefined;
  /** Dropped, and with it the chance of a retry, when the stream is abandoned. */
  private call: FetchCall | undefined;
  private reader: ReadableStreamDefaultReader<Uint8Array> | undefined;
  private attempt: Attempt;
  private isCancelled = false;
  /** Settles when the provider has answered the request after a cut. */
  private retrying: Promise<void> | undefined;

  constructor(
    private readonly options: StreamOptions,
    { call, turn, judge, startedAt, keepCall, offersTools = false }: SentRequest,
    private response: Response,
    private abort?: Upstream["abort"],
  ) {
    const { guard, format, expectsDialect } = options;
    const reply = new Reply(guard, turn, this, judge, startedAt);
    // What is neither labelled as a stream nor in a dialect is a whole document.
    const mayGuess = turn.target.model !== undefined && formatOf(response, undefined) !== undefined;
    const sniffer = new Sniffer(expectsDialect, mayGuess ? reply.onDelta : undefined);
    this.reply = reply;
    this.turn = turn;
    this.call = call;
    this.signal = signalOf(call);
    this.body = createBody(isByteStream(response.body as ReadableStream), this);
    this.wire = { format, reply, offersTools, sniffer, keepCall, body: this.body, onFault: guard.fault.bind(guard) };
    this.attempt = new Attempt(this.wire);
  }

  read(): Promise<{ value?: Uint8Array }> {
    if (this.reply.attempts > 1) this.options.guard.failOpen(() => this.reply.startDeadline());
    return this.openReader().read();
  }

  onChunk(chunk: Uint8Array | undefined, failure?: { error: unknown }): Promise<void> | undefined {
    const { reply } = this;
    if (this.isCancelled) return undefined;
    if (reply.attempts > 1) this.options.guard.failOpen(() => reply.stopDeadline());
    // The deadline may have ended the reply during this read.
    if (reply.state !== "streaming") return this.cut();
    if (chunk) this.attempt.push(chunk);
    else this.attempt.end();
    if (reply.state !== "streaming") return this.cut();
    if (failure) this.body.fail(failure.error);
    else if (!chunk) this.body.close();
    if (!chunk) this.finish();
    // A client may stop reading at the final frame, and never cancel, as Ollama's SDK does.
    else this.options.guard.failOpen(() => reply.isFinished && this.describe().usage?.output && reply.finish());
    return undefined;
  }

  onError(error: unknown): Promise<void> | undefined {
    if (!this.signal?.aborted) return this.onChunk(undefined, { error });
    this.finish();
    // A second attempt may have broken before the abort, which is not the caller's concern.
    this.body.fail(this.reply.attempts > 1 ? this.signal.reason : error);
    return undefined;
  }

  async cancel(reason: unknown): Promise<void> {
    this.isCancelled = true;
    this.finish();
    // While a second request is under way there is no body to cancel.
    if (this.reply.state === "retrying") this.abort?.(reason);
    else await this.openReader().cancel(reason);
  }

  /** A timer calls this, so an exception would end the process. It does so even if the rest of the set-up has failed. */
  onAbandoned(): void {
    this.call = undefined;
    this.options.guard.failOpen(() => (this.reply.isFinished ? this.reply.finish() : this.reply.forget()));
  }

  describe(): ReturnType<Connection["describe"]> {
    const { dialect, codec } = this.wire.sniffer;
    const reportedUsage = codec?.usage();
    return {
      dialect: dialect?.name ?? "unknown",
      usage: reportedUsage && dialect?.usageOf(reportedUsage),
      reportedUsage,
    };
  }

  delivery(): { hasHalfCall: boolean; canClose: boolean } {
    const { codec, dialect } = this.wire.sniffer;
    const hasNoPlaceForNotice = this.turn.isStructured && dialect?.noticeChannel === "text";
    return {
      hasHalfCall: this.attempt.hold.hasLeaked || Boolean(codec?.hasHalfCall),
      canClose: codec !== undefined && !codec.isTooLong && !hasNoPlaceForNotice,
    };
  }

  isAborted(): boolean {
    return this.signal?.aborted ?? false;
  }

  write({ channel, text }: TextDelta): void {
    this.writeEvents(this.wire.sniffer.codec?.say(channel, text));
  }

  hangUp(onStopped?: () => void): void {
    const reason = new Error(ABORT_REASON);
    this.attempt.hold.discard();
    this.abort?.(reason);
    this.openReader()
      .cancel(reason)
      .catch(() => {});
    onStopped?.();
  }

  retry(): void {
    this.body.flush();
    this.retrying = this.sendAgain().then((response) => {
      if (!response || this.reply.state !== "retrying") return this.reply.onRetryRefused();
      this.response = response;
      this.reader = undefined;
      this.reply.stopDeadline();
      this.reply.onRetryAccepted();
    });
  }

  resume({ channel, text }: TextDelta): void {
    const { dialect, codec } = this.wire.sniffer;
    this.write({ channel: dialect?.noticeChannel ?? channel, text });
    this.writeEvents(codec?.resume());
    this.attempt = new Attempt(this.wire);
  }

  close(ending: Ending | undefined): void {
    if (!ending || ending.error) this.body.fail(ending?.error ?? this.signal?.reason);
    else {
      this.write({ channel: "text", text: ending.text });
      this.writeEvents(this.wire.sniffer.codec?.end());
      this.body.close();
    }
  }

  private async cut(): Promise<void> {
    try {
      if (this.reply.state === "stopped") this.reply.cut();
      await this.retrying;
    } catch (error) {
      this.wire.onFault(error);
      this.options.guard.failOpen(() => this.hangUp());
    }
    // This has no effect where the reply was closed. After a fault there is nothing left to pass on unguarded.
    if (this.reply.state !== "streaming") this.body.fail(new Error(ABORT_REASON));
  }

  /** The provider's next response, if the request can be changed and the provider agrees. */
  private async sendAgain(): Promise<Response | undefined> {
    const { guard, fetch, format } = this.options;
    const { call } = this;
    const { dialect, codec } = this.wire.sniffer;
    const retry = call && dialect && codec && guard.failOpen(() => retryOf(call, dialect, codec));
    if (!retry) return undefined;
    const upstream = send(fetch, retry);
    this.abort = upstream.abort;
    // A provider that can't be reached is one that refuses.
    const response = await upstream.response.catch(() => undefined);
    if (response && !this.isCancelled && formatOf(response, format) === format) return response;
    upstream.abort(new Error(ABORT_REASON));
    return undefined;
  }

  private finish(): void {
    this.options.guard.failOpen(() => {
      this.attempt.hold.discard();
      this.reply.finish();
    });
  }

  /** Not before the first read: fetch closes the connection of a response that is dropped unread and unlocked. */
  private openReader(): ReadableStreamDefaultReader<Uint8Array> {
    this.reader ??= (this.response.body as ReadableStream<Uint8Array>).getReader();
    return this.reader;
  }

  private writeEvents(events: Json[] = []): void {
    const { format, sniffer } = this.wire;
    for (const event of events) this.body.send(writeFrame(format, sniffer.dialect?.namesEvents, event));
  }
}
