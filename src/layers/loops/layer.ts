// The layer that cuts looping replies, and takes their repeats out of later requests.
import { randomBytes } from "node:crypto";
import { leashFor } from "../../detect/leash.ts";
import type { Channel } from "../../detect/verdict.ts";
import type { LoopEvent, RecoveryEvent, SilenceEvent } from "../../events/loop.ts";
import { DEFAULT_RETRIES } from "../../settings/breaker.ts";
import type { CutOutcome, Judge, Layer, Loop } from "../../turn/layer.ts";
import type { MarkupState } from "../../turn/markup.ts";
import { noticeFor } from "../../turn/notice.ts";
import type { Turn } from "../../turn/turn.ts";
import { Detectors, isProgressing } from "./detectors.ts";
import type { Policy } from "./policy.ts";

/** If the first cut was wrong, the second attempt gets much further, which turns the mistake into a delay. */
const LEASH_PER_RETRY = 4;
/** Ollama 0.24 closes the stream, with no last frame, after about 31 equal tokens. */
const EQUAL_DELTAS = 20;

export interface LoopsOptions {
  policyFor(turn: Turn): Policy;
  /** Stores the text of a cut, and returns where. */
  keep(turn: Turn, channel: Channel, text: string): string | undefined;
  /** A notice then names the file, and not the event. */
  namesFiles?: boolean;
  onEvent(turn: Turn, event: LoopEvent | RecoveryEvent | SilenceEvent): void;
  /** A reply with the notices of these events is complete, and on its way to the client. */
  onCutReply?(eventIds: string[]): void;
  /** The text of a cut could not be stored. The cut is made all the same. */
  onFault(error: unknown): void;
}

class LoopJudge implements Judge {
  readonly mayCut: boolean;
  readonly retries: number;
  private leash: number;
  private detectors: Detectors;
  private attempt = 1;
  /** The latest delta, and how often it has come in a row. */
  private readonly last = { channel: "text" as Channel, delta: "", count: 0 };
  /** The present attempt's loop, and what the notices say of each cut so far. */
  private loop: Loop | undefined;
  private readonly cuts: { channel: Channel; file?: string; id: string }[] = [];

  constructor(
    private readonly options: LoopsOptions,
    private readonly turn: Turn,
    private readonly policy: Policy,
  ) {
    this.mayCut = policy.mode !== "observe";
    this.retries = policy.retries ?? DEFAULT_RETRIES;
    this.leash = leashFor(turn.prompt);
    this.detectors = this.newDetectors();
  }

  onDelta(channel: Channel, delta: string, part: number, tool?: string): Loop | undefined {
    const { last } = this;
    last.count = delta === last.delta ? last.count + 1 : 1;
    last.delta = delta;
    last.channel = channel;
    return this.detectors.push(channel, delta, part, tool);
  }

  onBreakOff(): Loop | undefined {
    const { channel, delta, count } = this.last;
    return count >= EQUAL_DELTAS ? this.detectors.loopOf(channel, delta, count) : undefined;
  }

  /** If the attempt has shown none of its tokens, they went into a call that never ended. */
  onTokenLimit(): Loop | undefined {
    const verdict = { signal: "unseen-call", onset: 0, unit: "", ratio: 0 };
    return this.last.count > 0 ? undefined : { channel: "tool-args", verdict, chars: 0, text: "", lastDelta: "" };
  }

  isCallCycling(): boolean {
    return this.detectors.isCallCycling();
  }

  forget(): void {
    this.detectors.forget();
  }

  finishAttempt(loop: Loop | undefined): MarkupState {
    this.loop = loop;
    if (loop) this.cuts.push({ channel: loop.channel, file: this.keep(loop), id: randomBytes(4).toString("hex") });
    return this.detectors.end();
  }

  notice(isRetried: boolean): string {
    const { channel = "text", file, id } = this.cuts.at(-1) ?? {};
    return noticeFor(channel, this.options.namesFiles ? { file } : { eventId: id }, isRetried);
  }

  report(outcome: CutOutcome, source: { dialect: string; usage?: unknown }): void {
    const { loop, attempt, leash, options, turn } = this;
    const { model } = turn.target;
    const { id = "", file } = this.cuts.at(-1) ?? {};
    if (outcome === "retried") this.beginRetry();
    if (outcome === "recovered" || outcome === "ended") options.onCutReply?.(this.cuts.map((cut) => cut.id));
    if (outcome === "recovered") options.onEvent(turn, { event: "recovered", model });
    else if (loop) {
      const { channel, verdict, chars } = loop;
      const { signal, onset } = verdict;
      const evidence = { channel, signal, onset, chars, ratio: Math.round(verdict.ratio * 10) / 10, leash, file };
      options.onEvent(turn, { event: "loop", outcome, id, model, ...source, attempt, ...evidence });
    }
  }

  onSilence(attempt: number, seconds: number): void {
    this.options.onEvent(this.turn, { event: "silence", model: this.turn.target.model, attempt, seconds });
  }

  private keep({ channel, text }: Loop): string | undefined {
    try {
      return text ? this.options.keep(this.turn, channel, text) : undefined;
    } catch (error) {
      this.options.onFault(error);
      return undefined;
    }
  }

  /** Repetition that moves on, and that comes again after the note, is what the model means to write. */
  private beginRetry(): void {
    this.attempt++;
    this.leash *= LEASH_PER_RETRY;
    this.detectors = this.newDetectors(this.loop && isProgressing(this.loop));
    this.loop = undefined;
    this.last.count = 0;
    this.last.delta = "";
  }

  private newDetectors(allowsProgress?: boolean): Detectors {
    const { preset, ratio } = this.policy;
    return new Detectors({ preset, ratio, leash: this.leash }, allowsProgress);
  }
}

export const createLoopsLayer = (options: LoopsOptions): Layer => ({
  name: "the stream breaker",
  editRequest: (turn, request) => (options.policyFor(turn).mode ?? "on") === "on" && request.collapseLoops(),
  judgeReply(turn) {
    const policy = options.policyFor(turn);
    return policy.mode === "off" ? undefined : new LoopJudge(options, turn, policy);
  },
});
