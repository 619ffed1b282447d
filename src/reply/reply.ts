// One reply under guard, over all its attempts. It takes deltas, and says what to do with the frames that carry them.
//
//   judging <-> holding       a tool call is half written
//      |--> passing           nothing more is judged: the breaker is off, or has observed a loop
//      `--> stopped -> over   a loop, or a later attempt that came to nothing; `resume` leads back to judging

import { randomBytes } from "node:crypto";
import type { Channel } from "../detect/verdict.ts";
import type { CallStep, Hear, Prose } from "./delta.ts";
import type { Loop } from "./detectors.ts";
import { Detectors } from "./detectors.ts";
import type { LoopEvent, RecoveryEvent } from "./events.ts";
import { ABORT_REASON, noticeFor } from "./notice.ts";
import type { Policy } from "./policy.ts";
import { DEFAULT_RETRIES } from "./policy.ts";

/** If the first cut was wrong, the second attempt gets much further, which turns the mistake into a delay. */
const LEASH_PER_RETRY = 4;
/** Ollama closes the stream, with no last frame, after about 31 equal tokens. */
const EQUAL_DELTAS = 20;

type ReplyState = "judging" | "holding" | "passing" | "stopped" | "over";

/** `forward` also lets go of the frames that were held. `stop` drops them and this one, and hangs up. */
export type Action = "forward" | "hold" | "stop";

export interface ReplyOptions {
  policy: Policy;
  /** What the prompt has earned. */
  leash: number;
  /** For the events. */
  origin(): Pick<LoopEvent, "model" | "dialect" | "usage">;
  /** The reply has to be one JSON document, so no notice can stand in its text. */
  isStructured?: boolean;
  hidesFiles?: boolean;
  keep(channel: Channel, text: string): string | undefined;
  onEvent(event: LoopEvent | RecoveryEvent): void;
}

/** What only the transport knows of the reply that its client has. */
export interface Delivery {
  hasHalfCall: boolean;
  /** Whether the transport can add to it, and end it as the provider would. */
  canClose: boolean;
}

export interface Words {
  channel: Prose;
  text: string;
}

export class Reply {
  state: ReplyState;
  attempts = 0;
  /** Whether it may ever hold or stop. */
  readonly mayCut: boolean;
  private readonly options: ReplyOptions;
  private detectors: Detectors;
  /** Of this attempt. */
  private seen = { text: false, call: false, finish: false };
  private loop: Loop | undefined;
  private leash = 1;
  /** The latest delta, and how often it has come in a row. */
  private last = { channel: "text" as Channel, delta: "", count: 0 };
  /** The words of the present frame. */
  private thinking = "";
  private text = "";
  /** Of the latest stop. */
  private cut: { channel: Channel; file?: string; id: string } = { channel: "text", id: "" };
  private closers = "";
  private canEndWell = false;

  constructor(options: ReplyOptions) {
    const { mode } = options.policy;
    this.options = options;
    this.state = mode === "off" ? "passing" : "judging";
    this.mayCut = mode !== "off" && mode !== "observe";
    this.detectors = this.beginAttempt();
  }

  /** Takes each delta of a frame, before `step`. */
  readonly hear: Hear = (channel, delta, part = 0) => {
    if (delta === "" || this.loop || this.state === "passing") return;
    const { last } = this;
    last.count = delta === last.delta ? last.count + 1 : 1;
    last.delta = delta;
    last.channel = channel;
    this.loop = this.detectors.push(channel, delta, part);
    if (channel !== "tool-args") this[channel] += this.loop?.lastWords ?? delta;
  };

  /** Ends a frame. `isFinal`: with it, the provider has finished this attempt. */
  step(call: CallStep, isFinal = false): Action {
    if (this.state === "passing") return "forward";
    if (this.loop && this.mayCut) return this.enter("stopped");
    if (this.loop) {
      this.keep(this.loop);
      this.record("observed");
      this.forget();
      return this.enter("passing");
    }
    if (isFinal && this.attempts > 1 && !this.seen.finish)
      this.options.onEvent({ event: "recovered", model: this.options.origin().model });
    this.seen.finish ||= isFinal;
    this.seen.text ||= this.text !== "";
    this.seen.call ||= call === "complete";
    this.thinking = this.text = "";
    return this.enter(call === "open" && this.mayCut ? "holding" : "judging");
  }

  /** Whether the transport has to say which frames are final. Finding that out for every frame would slow it. */
  get needsOutcome(): boolean {
    return this.attempts > 1 || this.last.count >= EQUAL_DELTAS / 2;
  }

  /** Whether the tool call that is being held has fallen into a plain cycle, so that a verdict is near. */
  get isCycling(): boolean {
    return this.detectors.isCallCycling();
  }

  /** Before `step`: the attempt has used up its tokens. If it showed none, they went into a call that never ended. */
  hearLimit(): void {
    if (this.last.count > 0 || this.state !== "judging") return;
    const verdict = { signal: "unseen-call", onset: 0, unit: "", ratio: 0 };
    this.loop = { channel: "tool-args", verdict, chars: 0, text: "", lastWords: "" };
  }

  /** The provider has failed, or has no more to send. Only the first attempt's fate is the client's business. */
  breakOff(knowsFinalFrames = true): Action {
    const { channel, delta, count } = this.last;
    if (knowsFinalFrames && count >= EQUAL_DELTAS && !this.seen.finish && this.state === "judging") {
      this.loop = this.detectors.loopOf(channel, delta, count);
      return this.step(undefined);
    }
    const hasComeToNothing = this.attempts > 1 && !this.seen.finish;
    return hasComeToNothing || this.state === "stopped" ? this.enter("stopped") : "forward";
  }

  /** Follows a `stop`. The frame that tipped the verdict stays behind, since it may also end the reply. Its words go on. */
  settle({ hasHalfCall, canClose }: Delivery): { words: Words[]; asksAgain: boolean } {
    const { loop, options } = this;
    const { closers, isInCall, hasCalled } = this.detectors.end();
    const isWhole = !hasHalfCall && !isInCall;
    this.closers = closers;
    this.canEndWell = isWhole && canClose && !options.isStructured;
    if (!loop) return { words: [], asksAgain: false };
    this.keep(loop);
    const words = (["thinking", "text"] as const).map((channel) => ({ channel, text: this[channel] }));
    // A call that the client already has would be made a second time, and half of one would be completed.
    const hasBegunDocument = options.isStructured && (this.seen.text || this.text !== "");
    const isRepeatable = isWhole && canClose && !this.seen.call && !hasCalled && !hasBegunDocument;
    return {
      words: words.filter(({ text }) => text && isWhole),
      asksAgain: isRepeatable && this.attempts <= (options.policy.retries ?? DEFAULT_RETRIES),
    };
  }

  /** The provider has taken the new request. Returns the notice that goes before its answer. */
  resume(): Words {
    // Reasoning that nobody saw needs no word in the answer.
    const isUnseen = this.options.isStructured || (this.cut.channel === "thinking" && !this.seen.text);
    this.record("retried");
    this.detectors = this.beginAttempt();
    this.enter("judging");
    const text = `${this.closers}\n\n${this.notice(true)}\n\n`;
    return { channel: isUnseen ? "thinking" : "text", text };
  }

  /** No attempt follows. Returns the notice to end with or, where the reply can't end well, the error. */
  end(): Words | Error {
    const notice = this.notice(false);
    this.record(this.canEndWell ? "ended" : "failed");
    this.enter("over");
    // Not an AbortError, on which the gateway would ask the same model eight more times.
    return this.canEndWell
      ? { channel: "text", text: `${this.closers}\n\n${notice}` }
      : new Error(`${ABORT_REASON} ${notice}`);
  }

  /** In place of `resume` or `end`: the client has left. */
  abort(): void {
    this.record("ended");
    this.enter("over");
  }

  forget(): void {
    this.detectors.forget();
  }

  private keep({ channel, text }: Loop): void {
    this.cut = {
      channel,
      file: text ? this.options.keep(channel, text) : undefined,
      id: randomBytes(4).toString("hex"),
    };
  }

  private notice(asksAgain: boolean): string {
    const { channel, file, id } = this.cut;
    return noticeFor(channel, this.options.hidesFiles ? { eventId: id } : { file }, asksAgain);
  }

  private enter(state: ReplyState): Action {
    this.state = state;
    return state === "stopped" ? "stop" : state === "holding" ? "hold" : "forward";
  }

  private beginAttempt(): Detectors {
    const { policy, leash } = this.options;
    this.seen = { text: false, call: false, finish: false };
    this.loop = undefined;
    this.thinking = this.text = "";
    this.last.count = 0;
    this.last.delta = "";
    this.leash = leash * LEASH_PER_RETRY ** this.attempts++;
    return new Detectors({ preset: policy.preset, ratio: policy.ratio, leash: this.leash });
  }

  private record(outcome: LoopEvent["outcome"]): void {
    if (!this.loop) return;
    const { channel, verdict, chars } = this.loop;
    const { signal, onset } = verdict;
    const { id, file } = this.cut;
    const evidence = {
      channel,
      signal,
      onset,
      chars,
      ratio: Math.round(verdict.ratio * 10) / 10,
      leash: this.leash,
      file,
    };
    this.options.onEvent({ event: "loop", outcome, id, ...this.options.origin(), attempt: this.attempts, ...evidence });
  }
}
