// The library's detector, whose verdict comes where a run in the gateway would get its note.
import { DEFAULT_REPEATS } from "../../settings/stuck.ts";
import type { RunStep } from "./fingerprint.ts";
import { StuckPolicy } from "./policy.ts";
import type { StuckVerdict } from "./tracker.ts";

export interface StuckOptions {
  /** How many repeated steps, close together, make a run stuck. Default: 4. */
  repeats?: number;
}

export interface StuckDetector {
  /** Takes the next step. Returns a verdict once the run is stuck, and the same from then on. */
  push(step: RunStep): StuckVerdict | undefined;
}

export function createStuckDetector({ repeats = DEFAULT_REPEATS }: StuckOptions = {}): StuckDetector {
  if (!Number.isInteger(repeats) || repeats < 1)
    throw new RangeError(`repeats must be a whole number of at least 1, but is ${String(repeats)}`);
  const policy = new StuckPolicy(repeats);
  let verdict: StuckVerdict | undefined;
  return {
    push(step) {
      if (verdict) return verdict;
      policy.push(step);
      if (policy.decide(0) === "note") verdict = policy.verdict();
      return verdict;
    },
  };
}
