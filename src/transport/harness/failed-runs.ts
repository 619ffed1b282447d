// OpenClaw 2026.9.6 answers a harness's failure by trying the run again on its fallback model (`runWithModelFallback`),
// and neither protocol has an error that always rules that out. So the guard refuses the rest of a run that it failed.
import { LRUCache } from "lru-cache";
import type { Layer } from "../../turn/layer.ts";
import { FAILURE_MESSAGE, type Turn } from "../../turn/turn.ts";

/** A fallback follows within seconds, so only the latest few matter. */
const MAX_RUNS = 100;

export interface FailedRuns extends Layer {
  add(turn: Turn): void;
}

export function createFailedRuns(): FailedRuns {
  const failed = new LRUCache<string, true>({ max: MAX_RUNS });
  return {
    name: "the ending of failed runs",
    add({ runKey }) {
      if (runKey) failed.set(runKey, true);
    },
    beforeRequest: ({ runKey }) => (runKey && failed.has(runKey) ? { ending: FAILURE_MESSAGE } : undefined),
  };
}
