// Decides what a run gets for its repeats. A guess earns a note or a delay, and only proof ends a run.

import type { RunStep } from "./fingerprint.ts";
import { type JudgedStep, RepeatTracker, type StuckVerdict } from "./tracker.ts";

/** Healthy work presses one key, or reruns one test, a couple of dozen times. */
const SLOW_AT_TIMES = 35;
/** For a wider cycle. Where requests can't be held, this many repeats without a wait end the run. */
const SLOW_AT_REPEATS = 100;
/** People receive each repeated message, so it counts as this many repeats. */
const RESEND_WEIGHT = 2;

/** Counts the repeats of something since the last sign of progress. */
interface RepeatStreak {
  length: number;
  /** Its length when the model got a note. */
  notedAt?: number;
}

/** Follows one turn. Push its steps, and ask for a decision before each request. */
export class StuckPolicy {
  /** Whether its requests should be held. A step that is no exact repeat lifts that. */
  isSlowed = false;
  private readonly tracker: RepeatTracker;
  /** Cleared once the model has changed course, so that a later circle gets a note of its own. */
  private isNoted = false;
  /** The exact repeats in a row, and how often each step has come among them. */
  private repeats = 0;
  private readonly times = new Map<string, number>();
  /** The exact repeats since the last new step or wait. */
  private circle: RepeatStreak = { length: 0 };
  /** The repeats of each message since the last new step or sleep. */
  private readonly resends = new Map<string, RepeatStreak>();

  constructor(private readonly warnAfter: number) {
    this.tracker = new RepeatTracker(warnAfter);
  }

  get isWaiting(): boolean {
    return this.tracker.steps.at(-1)?.isWaiting ?? false;
  }

  verdict(): StuckVerdict {
    return this.tracker.verdict();
  }

  push(given: RunStep): void {
    const step = this.tracker.push(given);
    const isRepeat = step.novelty === "repeat";
    if (this.tracker.score === 0) this.isNoted = false;

    if (!isRepeat) this.times.clear();
    const times = (this.times.get(step.calls) ?? 0) + 1;
    this.times.set(step.calls, times);
    this.repeats = isRepeat ? this.repeats + 1 : 0;
    this.isSlowed = isRepeat && (this.isSlowed || times >= SLOW_AT_TIMES || this.repeats >= SLOW_AT_REPEATS);

    if (isRepeat && !step.isWaiting) this.circle.length++;
    else this.circle = { length: 0 };

    if (!isRepeat || step.sleeps) this.resends.clear();
    for (const message of step.sent) {
      const streak = this.resends.get(message);
      if (streak) streak.length++;
      else this.resends.set(message, { length: 0 });
    }
  }

  /** An `endAfter` of 0 never ends a run. A note that this returns counts as given. */
  decide(endAfter: number, canHold = true): "note" | "end" | undefined {
    const step = this.tracker.steps.at(-1);
    if (!step) return undefined;
    let needsNote = this.tracker.score === this.warnAfter && !this.isNoted;
    for (const [{ length, notedAt }, weight] of this.proofs(step, canHold)) {
      if (notedAt === undefined) needsNote ||= length * weight >= this.warnAfter;
      else if (endAfter > 0 && (length - notedAt) * weight >= endAfter) return "end";
    }
    if (!needsNote) return undefined;
    this.isNoted = true;
    for (const streak of [this.circle, ...this.resends.values()])
      if (streak.length > 0) streak.notedAt ??= streak.length;
    return "note";
  }

  /** The streaks that end the run if they go on after a note, each with what one of its repeats counts. */
  private *proofs({ sent, distance }: JudgedStep, canHold: boolean): Iterable<[RepeatStreak, weight: number]> {
    for (const [message, streak] of this.resends) if (sent.includes(message)) yield [streak, RESEND_WEIGHT];
    // Doing everything a second time is no circle yet: the round must have come twice, and begun again.
    const isClosed = this.circle.length > distance;
    const hasFailure = this.tracker.steps.slice(-distance).some(({ hasFailed }) => hasFailed);
    if ((isClosed && hasFailure) || (!canHold && this.circle.length >= SLOW_AT_REPEATS)) yield [this.circle, 1];
  }
}
