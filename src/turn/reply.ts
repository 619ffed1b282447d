// The one driver of cut, retry and deadline. A transport gives it the deltas of a reply, and does as it says.
//
//   streaming --a loop, or a later attempt that fails--> stopped --> retrying --> streaming
//                                                           `-----------`-------> over

import { isSilentReply } from "../openclaw/turns.ts";
import { CallCollector } from "./call-collector.ts";
import type { CallProgress, OnDelta, TextDelta } from "./delta.ts";
import type { Guard } from "./guard.ts";
import type { AttemptReport, CutOutcome, Judge, Loop } from "./layer.ts";
import type { ToolCall } from "./message.ts";
import { ABORT_REASON } from "./notice.ts";
import { type Ending, endingFor, type Turn } from "./turn.ts";
import type { TokenUsage } from "./usage.ts";

/** How long a later attempt may be silent: half of the 120 s that OpenClaw allows a hosted model. */
const LEAST_DEADLINE_MS = 60_000;
/** Longer than a silent reply with its markup. */
const OPENING_CHARS = 40;

/** What a transport does for the driver. */
export interface Connection {
  /** The name of the protocol, and this attempt's tokens so far, in the common form and in the provider's own. */
  describe(): { dialect: string; usage?: TokenUsage; reportedUsage?: unknown };
  /** Whether the client has half a call, and whether the transport can add to the reply and close it. */
  delivery?(): { hasHalfCall: boolean; canClose: boolean };
  /** Whether the client has given up on the reply. */
  isAborted(): boolean;
  /** Adds to the reply that the client has. */
  write(delta: TextDelta): void;
  /** Stops the attempt that is under way, and calls `onStopped` once it has stopped. */
  hangUp(onStopped: () => void): void;
  /** Sends the request again, with the note. `onRetryAccepted` or `onRetryRefused` follows. */
  retry(): void;
  /** Writes the notice, and makes way for the next attempt's deltas. */
  resume(notice: TextDelta): void;
  /** Ends the reply. There is no ending where the client has given up. */
  close(ending: Ending | undefined): void;
}

/** `forward` also lets go of the frames that were held. After `stop`, drop them and this one, and call `cut`. */
export type FrameAction = "forward" | "hold" | "stop";

interface AttemptState {
  loop?: Loop;
  outputChars: number;
  /** Its first few characters, or more where they came in one frame. */
  opening: string;
  hasText: boolean;
  hasWholeCall: boolean;
  isFinished: boolean;
  isReported: boolean;
}

const newAttempt = (): AttemptState => ({
  loop: undefined,
  outputChars: 0,
  opening: "",
  hasText: false,
  hasWholeCall: false,
  isFinished: false,
  isReported: false,
});

export class Reply {
  state: "streaming" | "stopped" | "retrying" | "over" = "streaming";
  attempts = 1;
  /** Set once the guard has ended the reply. */
  ending: Ending | undefined;
  /** Whether it may ever hold or stop a frame. */
  readonly mayCut: boolean;
  private attempt = newAttempt();
  private readonly calls = new CallCollector((call) => this.guard.onCall(this.turn, call));
  /** The words of the frame that is being read. */
  private thinking = "";
  private text = "";
  /** Of the latest cut: what closes its open fence and tag, and whether the reply can still be closed. */
  private closers = "";
  private canClose = false;
  private deadlineMs = 0;
  private deadline: NodeJS.Timeout | undefined;

  constructor(
    private readonly guard: Guard,
    private readonly turn: Turn,
    private readonly connection: Connection,
    private judge: Judge | undefined,
    private readonly startedAt = performance.now(),
  ) {
    this.mayCut = judge?.mayCut ?? false;
  }

  /** Takes each delta of a frame, before `endFrame`. */
  readonly onDelta: OnDelta = (channel, delta, part = 0, tool) => {
    const { attempt } = this;
    if (delta === "" || attempt.loop) return;
    attempt.outputChars += delta.length;
    attempt.loop = this.judge?.onDelta(channel, delta, part, tool);
    if (channel === "tool-args") this.calls.addDelta(delta, part, tool);
    else this[channel] += attempt.loop?.lastDelta ?? delta;
  };

  /** Before `endFrame`: the frame says that the attempt has used up its tokens. */
  onTokenLimit(): void {
    this.attempt.loop ??= this.judge?.onTokenLimit();
  }

  /** `isFinal`: with this frame the provider has finished. `whole` is a call that the frame carries complete. */
  endFrame(progress?: CallProgress, isFinal = false, whole?: ToolCall): FrameAction {
    const { attempt } = this;
    if (attempt.loop && this.mayCut) return this.stop();
    if (attempt.loop) {
      this.judge?.finishAttempt(attempt.loop);
      this.report("observed");
      this.judge = attempt.loop = undefined;
    }
    if (isFinal && this.attempts > 1 && !attempt.isFinished) this.report("recovered");
    if (whole) this.calls.addWhole(whole);
    if (progress === "complete") this.calls.complete();
    attempt.isFinished ||= isFinal;
    attempt.hasText ||= this.text !== "";
    if (attempt.opening.length < OPENING_CHARS) attempt.opening += this.text;
    attempt.hasWholeCall ||= progress === "complete";
    this.thinking = this.text = "";
    return progress === "open" && this.mayCut ? "hold" : "forward";
  }

  /**
   * The provider has failed, or has no more to send. Only the first attempt's failure is the client's business.
   * `knowsFinalFrames`: a missing final frame means that the server has given up.
   */
  onBreakOff(knowsFinalFrames = false): FrameAction {
    const { attempt } = this;
    if (this.state === "stopped") return "stop";
    if (attempt.isFinished) return "forward";
    if (knowsFinalFrames) attempt.loop ??= this.judge?.onBreakOff();
    return this.attempts > 1 ? this.stop() : this.endFrame();
  }

  /** The transport has no more of this reply to give. */
  finish(): void {
    this.stopDeadline();
    if (this.attempt.isReported) return;
    const { loop, isFinished, outputChars, opening } = this.attempt;
    const outcome: AttemptReport["outcome"] = loop ? "cut" : isFinished ? "finished" : "failed";
    this.attempt.isReported = true;
    this.guard.failOpen(() => {
      const isSilent = (opening.length < OPENING_CHARS && isSilentReply(opening)) || undefined;
      this.guard.afterReply(this.turn, { outcome, usage: this.connection.describe().usage, outputChars, isSilent });
    });
  }

  /** Whether the provider has sent the present attempt's final frame. Its usage may still follow. */
  get isFinished(): boolean {
    return this.attempt.isFinished;
  }

  isCallCycling(): boolean {
    return this.judge?.isCallCycling() ?? false;
  }

  /** The text so far no longer counts, as where the model begins its reply anew after a dropped connection. */
  forget(): void {
    this.judge?.forget();
  }

  /** Follows a `stop`. The frame that earned the verdict stays behind, since it may also end the reply. Its words go on. */
  cut(): void {
    const { attempt, connection, turn } = this;
    const { hasHalfCall, canClose } = connection.delivery?.() ?? { hasHalfCall: false, canClose: true };
    const markup = this.judge?.finishAttempt(attempt.loop);
    const isWhole = !hasHalfCall && !markup?.isInCall;
    const hasBegunDocument = turn.isStructured && (attempt.hasText || this.text !== "");
    // A call that the client already has would be made a second time, and half of one would be completed.
    const isRepeatable = isWhole && canClose && !attempt.hasWholeCall && !markup?.hasCalled && !hasBegunDocument;
    const shouldRetry = attempt.loop && isRepeatable && this.attempts <= (this.judge?.retries ?? 0);
    this.state = "stopped";
    this.closers = markup?.closers ?? "";
    this.canClose = isWhole && canClose && !turn.isStructured;
    this.calls.discard();
    this.finish();
    for (const channel of ["thinking", "text"] as const) {
      if (this[channel] && isWhole) connection.write({ channel, text: this[channel] });
    }
    connection.hangUp(() => (shouldRetry && !connection.isAborted() ? this.retry() : this.end()));
  }

  /** The provider has taken the new request. */
  onRetryAccepted(): void {
    if (this.state !== "retrying") return;
    // Reasoning that nobody saw needs no word in the answer.
    const isUnseen = this.turn.isStructured || (this.attempt.loop?.channel === "thinking" && !this.attempt.hasText);
    const text = `${this.closers}\n\n${this.judge?.notice(true)}\n\n`;
    this.report("retried");
    this.state = "streaming";
    this.attempts++;
    this.attempt = newAttempt();
    this.thinking = this.text = "";
    this.connection.resume({ channel: isUnseen ? "thinking" : "text", text });
  }

  onRetryRefused(): void {
    if (this.state === "retrying") this.end();
  }

  /**
   * The transport is waiting for the provider. Only a later attempt has a deadline: a hang-up can wedge a server, and a
   * proxy may queue the new request behind the loop that it never stopped.
   */
  startDeadline(): void {
    if (this.deadlineMs === 0) return;
    clearTimeout(this.deadline);
    this.deadline = setTimeout(() => this.guard.failOpen(() => this.onDeadline()), this.deadlineMs).unref();
  }

  stopDeadline(): void {
    if (this.deadline) clearTimeout(this.deadline);
  }

  private onDeadline(): void {
    const isUnanswered = this.state === "retrying";
    this.judge?.onSilence(this.attempts + Number(isUnanswered), Math.round(this.deadlineMs / 1000));
    if (isUnanswered) this.connection.hangUp(() => this.end());
    else this.cut();
  }

  private stop(): FrameAction {
    this.state = "stopped";
    return "stop";
  }

  private retry(): void {
    this.state = "retrying";
    // A slow model gets twice the time that it has taken so far.
    this.deadlineMs ||= Math.max(LEAST_DEADLINE_MS, 2 * (performance.now() - this.startedAt));
    this.startDeadline();
    this.connection.retry();
  }

  private end(): void {
    const isAborted = this.connection.isAborted();
    const notice = this.judge?.notice(false);
    this.state = "over";
    this.stopDeadline();
    this.report(this.canClose || isAborted ? "ended" : "failed");
    // Not an AbortError, on which OpenClaw 2026.9.6 asks the same model eight more times.
    const error = this.canClose ? undefined : new Error(`${ABORT_REASON} ${notice}`);
    if (!isAborted) this.ending = { ...endingFor(this.turn, `${this.closers}\n\n${notice}`), error };
    this.connection.close(this.ending);
  }

  private report(outcome: CutOutcome): void {
    const { dialect, reportedUsage } = this.connection.describe();
    this.guard.failOpen(() => this.judge?.report(outcome, { dialect, usage: reportedUsage }));
  }
}
