// A guarded stream from its first byte to its last: what is read, and what happens at a verdict.

import type { LoopEvent } from "../../events/types.ts";
import type { Json } from "../../json.ts";
import { type Cut, createJudge } from "../../reply/detectors.ts";
import { ABORT_REASON, noticeFor } from "../../reply/notice.ts";
import type { OnCall } from "../calls.ts";
import { DEFAULT_RETRIES, failOpen, type GuardOptions, type Policy } from "../guard.ts";
import { type Attempt, createAttempt, type Exchange } from "./attempt.ts";
import { createOutlet } from "./body.ts";
import { type Format, writeFrame } from "./frames.ts";
import { type Fetch, type FetchCall, signalOf } from "./request.ts";
import { formatOf, isByteStream } from "./response.ts";
import { retryOf } from "./retry.ts";
import { send, type Upstream } from "./upstream.ts";

/** If the first cut was wrong, the second attempt gets twice as far, which turns the mistake into a delay. */
const LEASH_PER_RETRY = 2;

export interface Session {
  fetch: Fetch;
  /** Dropped, and with it the chance of a retry, when the stream is abandoned. */
  call?: FetchCall;
  response: Response;
  abort?: Upstream["abort"];
  format: Format;
  model?: string;
  expectsDialect: boolean;
  leash: number;
  policy: Policy;
  options: GuardOptions;
  onCall?: OnCall;
}

export function guardBody(session: Session): ReadableStream<Uint8Array> {
  const { format, model, policy, options, onCall } = session;
  const signal = session.call && signalOf(session.call);
  const outlet = createOutlet(isByteStream(session.response.body as ReadableStream), {
    read: () => openReader().read(),
    onChunk: (chunk) => advance(chunk),
    onError(error) {
      if (!signal?.aborted) return advance(undefined, { error });
      attempt.stop();
      // A second attempt may have broken before the abort, which is not the caller's concern.
      outlet.fail(lastCut ? signal.reason : error);
      return undefined;
    },
    async cancel(reason) {
      isCancelled = true;
      attempt.stop();
      // While a second request is under way there is no body to cancel.
      if (isAsking) session.abort?.(reason);
      else await openReader().cancel(reason);
    },
    // A timer calls this, so an exception would end the process. It does so even if the rest of the set-up has failed.
    onAbandoned: () =>
      failOpen(options, () => {
        session.call = undefined;
        attempt.judge.forget();
      }),
  });
  const exchange: Exchange = {
    format,
    outlet,
    isObserving: policy.mode === "observe" || policy.mode === "off",
    onCall: onCall && ((call) => failOpen(options, () => onCall(call))),
    namesModel: model !== undefined,
    expectsDialect: session.expectsDialect,
    onFault: (error) =>
      failOpen(options, () => {
        throw error;
      }),
    onRecovered: () => failOpen(options, () => options.onEvent?.({ event: "recovered", model })),
  };
  let reader: ReadableStreamDefaultReader<Uint8Array> | undefined;
  let attempts = 0;
  let attempt = nextAttempt();
  let lastCut: { channel: Cut["channel"]; file?: string } | undefined;
  let isAsking = false;
  let isCancelled = false;

  // Not before the first read: fetch closes the connection of a response that is dropped unread and unlocked.
  const openReader = (): ReadableStreamDefaultReader<Uint8Array> =>
    (reader ??= (session.response.body as ReadableStream<Uint8Array>).getReader());

  function nextAttempt(): Attempt {
    const { preset, ratio } = policy;
    const judge = createJudge({ preset, ratio, leash: session.leash * LEASH_PER_RETRY ** attempts });
    if (policy.mode === "off") judge.hear = () => {};
    return createAttempt(exchange, judge, attempts++ === 0);
  }

  function write(events: Json[]): void {
    for (const event of events) outlet.send(writeFrame(format, exchange.dialect?.namesEvents, event));
  }

  function hangUp(): void {
    const reason = new Error(ABORT_REASON);
    attempt.stop();
    openReader()
      .cancel(reason)
      .catch(() => {});
    session.abort?.(reason);
  }

  const keep = (cut: Cut): string | undefined => failOpen(options, () => options.keep?.(cut.channel, cut.text));

  function record({ channel, verdict, chars }: Cut, outcome: LoopEvent["outcome"], file?: string): void {
    const { signal, onset } = verdict;
    const ratio = Math.round(verdict.ratio * 10) / 10;
    const dialect = exchange.dialect?.name ?? "unknown";
    const event = { outcome, model, dialect, attempt: attempts, channel, signal, onset, chars, ratio, file };
    failOpen(options, () => options.onEvent?.({ event: "loop", ...event }));
  }

  /** Ends a reply that was cut, or whose later attempt came to nothing. Returns whether that could be done well. */
  function endEarly(channel: Cut["channel"], file: string | undefined): boolean {
    const { reply } = exchange;
    if (!reply || reply.isTooLong || attempt.hasHalfCall()) {
      // Not an AbortError, on which the gateway would ask the same model eight more times.
      outlet.fail(new Error(`${ABORT_REASON} ${noticeFor(channel, file, false)}`));
      return false;
    }
    write(reply.say("text", `${attempt.judge.markup().closers}\n\n${noticeFor(channel, file, false)}`));
    write(reply.end());
    outlet.close();
    return true;
  }

  /** The provider's second response, if the model may be asked again and the provider agrees. */
  async function askAgain(): Promise<Response | undefined> {
    const { dialect, reply } = exchange;
    const { call, fetch } = session;
    if (attempts > (policy.retries ?? DEFAULT_RETRIES)) return undefined;
    // A call that the client already has would be made a second time, and half of one would be completed.
    if (attempt.hasCalled() || attempt.hasHalfCall()) return undefined;
    const retry = call && dialect && !reply?.isTooLong && failOpen(options, () => retryOf(call, dialect));
    if (!retry) return undefined;
    isAsking = true;
    try {
      const upstream = send(fetch, retry);
      session.abort = upstream.abort;
      const response = await upstream.response;
      if (!isCancelled && formatOf(response, session.expectsDialect) === format) return response;
      upstream.abort(new Error(ABORT_REASON));
    } catch {
      // A provider that can't be reached is one that refuses.
    }
    return undefined;
  }

  async function onVerdict(cut: Cut): Promise<void> {
    hangUp();
    const { reply, dialect } = exchange;
    const file = keep(cut);
    // The frame that tipped the verdict stays behind, since it may also end the reply. Its words go on.
    for (const channel of ["thinking", "text"] as const) {
      const words = attempt.judge.heard[channel];
      if (words && reply && !attempt.hasHalfCall()) write(reply.say(channel, words));
    }
    outlet.flush();
    const response = await askAgain();
    if (signal?.aborted) {
      outlet.fail(signal.reason);
      return record(cut, "ended", file);
    }
    if (!response || !reply) return record(cut, endEarly(cut.channel, file) ? "ended" : "failed", file);

    record(cut, "retried", file);
    // Reasoning that nobody saw needs no word in the answer.
    const isUnseen = cut.channel === "thinking" && !attempt.hasShownText;
    const channel = dialect?.noticeChannel ?? (isUnseen ? "thinking" : "text");
    write(reply.say(channel, `${attempt.judge.markup().closers}\n\n${noticeFor(cut.channel, file, true)}\n\n`));
    write(reply.resume());
    lastCut = { channel: cut.channel, file };
    session.response = response;
    reader = undefined;
    isAsking = false;
    attempt = nextAttempt();
  }

  /** Upstream is gone by now, so there is nothing left to pass on unguarded. */
  function failToEnd(error: unknown): void {
    exchange.onFault(error);
    outlet.fail(new Error(ABORT_REASON));
  }

  async function onRetryFailed(cut: NonNullable<typeof lastCut>): Promise<void> {
    hangUp();
    endEarly(cut.channel, cut.file);
  }

  function advance(chunk: Uint8Array | undefined, failure?: { error: unknown }): Promise<void> | undefined {
    if (isCancelled) return undefined;
    const hadCut = attempt.judge.cut;
    if (chunk) attempt.push(chunk);
    else attempt.end();

    const { cut } = attempt.judge;
    if (cut && !exchange.isObserving) return onVerdict(cut).catch(failToEnd);
    if (cut && !hadCut) record(cut, "observed", keep(cut));
    if (lastCut && (attempt.outcome === "failed" || (!chunk && !attempt.outcome))) {
      return onRetryFailed(lastCut).catch(failToEnd);
    }
    if (failure) outlet.fail(failure.error);
    else if (!chunk) outlet.close();
    return undefined;
  }

  return outlet.stream;
}
