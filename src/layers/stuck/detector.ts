// Tells when a run goes round in circles, from the steps of one turn of its user.

import { DEFAULT_REPEATS } from "../../settings/stuck.ts";
import { createHistory, type Entry, type Standing } from "./history.ts";
import { describe, moveOfCall, moveOfReply } from "./move.ts";
import type { RunStep, StuckVerdict } from "./step.ts";

/** The repeats must be this share of the latest steps. Healthy runs repeat too, but between new steps. */
const LEAST_SHARE = 0.7;

export interface StuckOptions {
  /** How many repeated steps, close together, make a run stuck. Default: 5. */
  repeats?: number;
}

export interface StuckDetector {
  /** Takes the next step. Returns a verdict once the run is stuck, and the same from then on. */
  push(step: RunStep): StuckVerdict | undefined;
}

/** Follows a turn without ever settling, for a caller that acts on what comes after a verdict. */
export interface Tracker {
  /** A step stands as the best of its calls. */
  push(step: RunStep): Standing;
  isStuck(): boolean;
  /** Whether healthy work makes repeats like those of the latest step too. */
  isDoubtful(): boolean;
  /** What the latest steps of this standing did. */
  verdict(standing: Standing): StuckVerdict;
}

const BEST_FIRST: Standing[] = ["new", "rerun", "wait", "repeat"];

export function createTracker(repeats: number): Tracker {
  const record = createHistory();
  const span = Math.floor(repeats / LEAST_SHARE);
  const latest: { standing: Standing; entries: Entry[] }[] = [];
  return {
    push({ text, calls }) {
      const entries = calls?.length ? calls.map((call) => record(moveOfCall(call))) : [record(moveOfReply(text ?? ""))];
      const standing = BEST_FIRST.find((best) => entries.some((entry) => entry.standing === best)) ?? "new";
      // Tries that got through in the end were no circle.
      if (entries.some(({ gotThrough }) => gotThrough)) latest.length = 0;
      if (latest.push({ standing, entries }) > span) latest.shift();
      return standing;
    },
    isStuck: () => latest.filter(({ standing }) => standing === "repeat").length >= repeats,
    isDoubtful: () => latest.at(-1)?.entries.some(({ isDoubtful }) => isDoubtful) ?? false,
    verdict(standing) {
      const entries = latest.flatMap((step) => (step.standing === standing ? step.entries : []));
      const all = [...new Set(entries.map(({ series }) => series))].sort((a, b) => b.times - a.times);
      const [most] = all;
      const ofOne = most?.first.name === undefined ? "reply" : most.isExact ? "call" : "near-repeat";
      const kind = all.length > 1 ? "cycle" : ofOne;
      return { kind, repeated: all.map(({ first }) => describe(first)), times: most?.times ?? 0 };
    },
  };
}

export function createStuckDetector({ repeats = DEFAULT_REPEATS }: StuckOptions = {}): StuckDetector {
  if (!Number.isInteger(repeats) || repeats < 1)
    throw new RangeError(`repeats must be a whole number of at least 1, but is ${String(repeats)}`);
  const tracker = createTracker(repeats);
  let verdict: StuckVerdict | undefined;
  return {
    push(step) {
      if (verdict) return verdict;
      tracker.push(step);
      if (tracker.isStuck()) verdict = tracker.verdict("repeat");
      return verdict;
    },
  };
}
