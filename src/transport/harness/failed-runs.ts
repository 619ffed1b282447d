// OpenClaw 2026.9.6 answers a harness's failure by trying the run again on its fallback model (`runWithModelFallback`),
// and neither protocol has an error that always rules that out. So the guard refuses the rest of a run that it failed.
import type { Layer } from "../../turn/layer.ts";
import { FAILURE_MESSAGE, type Turn } from "../../turn/turn.ts";

export interface FailedRuns extends Layer {
  add(turn: Turn): void;
}

/** `findRun` gives an object that stands for the turn's run, and is the same for all the models that the run tries. */
export function createFailedRuns(findRun: (turn: Turn) => object | undefined): FailedRuns {
  const failed = new WeakSet<object>();
  return {
    name: "the ending of failed runs",
    add(turn) {
      const run = findRun(turn);
      if (run) failed.add(run);
    },
    beforeRequest(turn) {
      const run = findRun(turn);
      return run && failed.has(run) ? { ending: FAILURE_MESSAGE } : undefined;
    },
  };
}
