// What is due after each step of one turn. It does no I/O, and the same steps always give the same answers.

import type { StuckEvent } from "../../events/kinds/stuck.ts";
import { DEFAULT_REPEATS } from "../../settings/stuck.ts";
import { createTracker } from "./detector.ts";
import type { RunStep, StuckVerdict } from "./step.ts";
import { endingFor, listRepeated, noteFor } from "./words.ts";

/** Looks that found nothing new, after which waiting is reported. */
const LONG_WAIT_STEPS = 30;
/** After this many steps with no repeat the model has taken the note, and a new circle gets a new one. */
const RECOVERY_STEPS = 5;
/** So many doubtful repeats count as one. By default that ends a run after 31 calls; OpenClaw's own breaker takes 30. */
const DOUBTFUL_REPEATS = 5;

export interface StuckLimits {
  warnAfter: number;
  /** 0 never ends a run. */
  endAfter: number;
}

export interface Due {
  action: "warn" | "end" | "wait";
  /** The note for the model, or the last reply for the person. Waiting has none. */
  words: string;
  verdict: StuckVerdict;
  /** Set where a run that should have ended has gone on. It has had its event. */
  isAgain?: boolean;
}

export type StuckWatch = (step: RunStep) => Due | undefined;

const DEFAULT_LIMITS: StuckLimits = { warnAfter: DEFAULT_REPEATS, endAfter: DEFAULT_REPEATS };

export function createStuckWatch({ warnAfter, endAfter }: StuckLimits = DEFAULT_LIMITS): StuckWatch {
  const tracker = createTracker(warnAfter);
  /** Since the note: the weight of the repeats less that of the new steps, and steps since the last repeat. */
  let warned: { level: number; calm: number; hasEnded?: boolean } | undefined;
  let waits = 0;
  let hasToldWait = false;

  function onRepeat(): Due | undefined {
    if (!warned) {
      if (!tracker.isStuck()) return undefined;
      warned = { level: 0, calm: 0 };
      const verdict = tracker.verdict("repeat");
      return { action: "warn", words: noteFor(verdict), verdict };
    }
    warned.calm = 0;
    warned.level += tracker.isDoubtful() ? 1 : DOUBTFUL_REPEATS;
    if (warned.level < endAfter * DOUBTFUL_REPEATS || endAfter === 0) return undefined;
    const [verdict, isAgain] = [tracker.verdict("repeat"), warned.hasEnded];
    warned.hasEnded = true;
    return { action: "end", words: endingFor(verdict), verdict, isAgain };
  }

  return (step) => {
    const standing = tracker.push(step);
    if (standing === "repeat") return onRepeat();
    if (warned && standing === "new") warned.level = Math.max(0, warned.level - DOUBTFUL_REPEATS);
    if (warned && ++warned.calm >= RECOVERY_STEPS) warned = undefined;
    waits = standing === "wait" ? waits + 1 : 0;
    if (waits < LONG_WAIT_STEPS || hasToldWait) return undefined;
    hasToldWait = true;
    return { action: "wait", words: "", verdict: tracker.verdict("wait") };
  };
}

const OUTCOMES = { warn: "warned", end: "ended", wait: "waiting" } as const;

/** A run that is only observed has one event, where the note would have come. */
export function eventFor(
  { action, verdict, isAgain }: Due,
  isObserving: boolean,
  model?: string,
): StuckEvent | undefined {
  if (isAgain || (isObserving && action === "end")) return undefined;
  const outcome = isObserving && action === "warn" ? "observed" : OUTCOMES[action];
  return { event: "stuck", outcome, model, repeated: listRepeated(verdict), times: verdict.times };
}
