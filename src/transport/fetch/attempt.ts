// One response of the provider on its way to the client: frames in, the same frames out, until a verdict.
import type { Codec, Dialect } from "../../dialect/dialect.ts";
import { dialectOf } from "../../dialect/index.ts";
import { createUnknownReader } from "../../dialect/unknown.ts";
import type { Json } from "../../json.ts";
import type { Judge } from "../../reply/detectors.ts";
import { createCallListener, type OnCall } from "../calls.ts";
import { createHold } from "../hold.ts";
import type { Outlet } from "./body.ts";
import { type Format, type Frame, splitFrames, writeFrame } from "./frames.ts";

/** A stream whose first frames are all in no dialect won't turn into one, except at a dialect's address. */
const MAX_FRAMES_SNIFFED = 16;

/** What the attempts of one stream share. */
export interface Exchange {
  format: Format;
  outlet: Outlet;
  /** Nothing may be held or cut. */
  isObserving: boolean;
  /** What the request told: that a model is asked, and that it is at a known dialect's address. */
  namesModel: boolean;
  expectsDialect: boolean;
  /** Set by the first frame that is in a dialect. */
  dialect?: Dialect;
  reply?: Codec;
  onCall?: OnCall;
  onFault(error: unknown): void;
  /** A later attempt has ended well. */
  onRecovered(): void;
}

export interface Attempt {
  judge: Judge;
  push(chunk: Uint8Array): void;
  /** Upstream has ended, or broken. */
  end(): void;
  /** Drops what is held back. */
  stop(): void;
  /** Once it is stopped: whether the client has half a tool call, a whole one, or some visible text of this attempt. */
  hasHalfCall(): boolean;
  hasCalled(): boolean;
  hasShownText: boolean;
  /** How the provider ended a later attempt. */
  outcome?: "finished" | "failed";
}

export function createAttempt(exchange: Exchange, judge: Judge, isFirst: boolean): Attempt {
  const { outlet, format } = exchange;
  const splitter = splitFrames(format, (frame) => {
    const { length } = frame.bytes;
    takeFrame(frame);
    unsplitBytes -= length;
  });
  const hold = createHold(forward, () => {
    try {
      hold.giveUp();
      outlet.flush();
    } catch (error) {
      exchange.onFault(error);
    }
  });
  const calls = exchange.onCall && createCallListener(exchange.onCall, judge.hear);
  let readUnknown: ((event: Json) => void) | undefined;
  let sniffed = 0;
  let unsplitBytes = 0;
  let isAside = false;
  let hasSkippedFrame = false;
  let hasCalled = false;
  let chunk: Uint8Array | undefined;

  function standAside(error: unknown): void {
    isAside = true;
    judge.cut = undefined;
    exchange.onFault(error);
    hold.release();
  }

  function forward(frame: Frame): void {
    outlet.send(frame.bytes, frame.bytes === chunk);
    try {
      if (frame.event && !isAside) exchange.reply?.sent(frame.event);
    } catch (error) {
      standAside(error);
    }
  }

  /** A later attempt's frame, made over as part of the reply that the client has. */
  function splice(frame: Frame, dialect: Dialect, reply: Codec): void {
    const outcome = frame.event && dialect.outcome(frame.event);
    if (outcome && !attempt.outcome) attempt.outcome = outcome;
    const event = frame.event && attempt.outcome !== "failed" ? reply.splice(frame.event) : undefined;
    const payload = event === frame.event ? frame.payload : undefined;
    // An oversize frame can't be made over, and needs the blank lines that follow it.
    const staysRaw = frame.isUnjudged || (hasSkippedFrame && frame.payload === undefined);
    if (!staysRaw) frame.bytes = event ? writeFrame(format, dialect.namesEvents, event, payload) : new Uint8Array();
    frame.event = event;
  }

  function sniff({ event, payload }: Frame): void {
    if (payload === undefined) return;
    // A server may send any number of pings while the request waits in its queue.
    const mayTurn = sniffed++ < MAX_FRAMES_SNIFFED || (exchange.expectsDialect && exchange.namesModel);
    if (mayTurn) exchange.dialect = event && dialectOf(event);
    else isAside = !exchange.namesModel;
    exchange.reply = exchange.dialect?.openReply();
    if (exchange.dialect || !exchange.namesModel) return;
    readUnknown ??= createUnknownReader(judge.hear);
    readUnknown(event ?? payload);
  }

  /** Returns whether the frame is for the client now. */
  function judgeFrame(frame: Frame): boolean {
    judge.heard.text = judge.heard.thinking = "";
    if (!exchange.dialect) sniff(frame);
    const { dialect, reply } = exchange;
    if (!dialect || !reply) return true;
    const hadOutcome = attempt.outcome;
    if (!isFirst) splice(frame, dialect, reply);
    const step = frame.event ? reply.read(frame.event, (calls ?? judge).hear) : undefined;
    if (frame.event && !judge.cut) calls?.step(step, dialect.tools.callIn?.(frame.event));
    if (exchange.isObserving) return true;
    if (judge.cut) {
      attempt.outcome = undefined;
      // The client has the start of this frame, and nothing can follow half a frame.
      if (frame.isUnjudged) hold.giveUp();
      return false;
    }
    if (attempt.outcome === "failed") return false;
    if (attempt.outcome !== hadOutcome) exchange.onRecovered();
    attempt.hasShownText ||= judge.heard.text !== "";
    if (step === "open" || (!frame.event && hold.isActive)) {
      // A frame that passed unread may have begun this very call.
      if (hasSkippedFrame) hold.giveUp();
      hold.add(frame);
      return false;
    }
    hasSkippedFrame ||= Boolean(frame.isUnjudged) && !frame.event;
    hasCalled ||= step === "complete";
    if (hold.isActive) hold.release();
    return true;
  }

  const isStopped = (): boolean => (Boolean(judge.cut) && !exchange.isObserving) || attempt.outcome === "failed";

  function takeFrame(frame: Frame): void {
    if (isStopped()) return;
    try {
      if (!isAside && !judge.cut && !judgeFrame(frame)) return;
    } catch (error) {
      standAside(error);
    }
    forward(frame);
  }

  function drain(): void {
    const bytes = splitter.drain();
    unsplitBytes -= bytes.length;
    outlet.send(bytes);
  }

  /** The splitter should still have what it could not split. If it hasn't, an error is better than a hole. */
  function onSplitFault(error: unknown): void {
    if (isStopped()) exchange.onFault(error);
    else {
      standAside(error);
      drain();
      if (unsplitBytes !== 0) throw error;
    }
  }

  const attempt: Attempt = {
    judge,
    hasCalled: () => hasCalled || judge.markup().hasCalled,
    hasShownText: false,
    hasHalfCall: () => hold.hasLeaked || Boolean(exchange.reply?.hasHalfCall) || judge.markup().isInCall,
    push(next) {
      if (isAside || (judge.cut && exchange.isObserving)) {
        drain();
        return outlet.send(next, true);
      }
      chunk = next;
      unsplitBytes += next.length;
      try {
        splitter.push(next);
      } catch (error) {
        onSplitFault(error);
      }
      chunk = undefined;
      // Half a frame waits only where closing frames might have to follow the last whole one.
      const mayClose = exchange.dialect ?? (exchange.expectsDialect && sniffed === 0);
      if (!isStopped() && (isAside || exchange.isObserving || !mayClose)) drain();
    },
    end() {
      try {
        if (isAside) drain();
        else splitter.end();
      } catch (error) {
        onSplitFault(error);
      }
      if ((isFirst || attempt.outcome) && !isStopped()) hold.release();
    },
    stop: hold.discard,
  };
  return attempt;
}
