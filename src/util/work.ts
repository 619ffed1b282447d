// Long work that lets the event loop turn now and then.
import { setImmediate as nextTurn } from "node:timers/promises";

/** It yields wherever it may be interrupted. */
export type Work<T> = Generator<void, T, void>;

const SLICE_MS = 10;

export function atOnce<T>(work: Work<T>): T {
  for (let step = work.next(); ; step = work.next()) if (step.done) return step.value;
}

/** Work that ends within its first slice waits for nothing. */
export function inSlices<T>(work: Work<T>): T | Promise<T> {
  for (const until = performance.now() + SLICE_MS; performance.now() < until; ) {
    const step = work.next();
    if (step.done) return step.value;
  }
  return nextTurn().then(() => inSlices(work));
}
