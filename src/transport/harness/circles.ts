// The stuck layer for a turn whose conversation a harness owns, and whose calls are seen only as they happen.
import type { StuckPolicy } from "../../conversation/stuck/pass.ts";
import { createStuckWatch, type Due, eventFor } from "../../conversation/stuck/watch.ts";
import type { RunCall } from "../../detect/stuck/step.ts";

/** Takes the calls of one reply, with their results, and returns what is to be done. */
export type WatchCircles = (calls: RunCall[]) => Due | undefined;

export function watchCircles(policy: StuckPolicy): WatchCircles {
  const watch = createStuckWatch(policy);
  return (calls) => {
    const due = watch({ calls });
    const event = due && eventFor(due, policy.isObserving, policy.model);
    if (event) policy.onEvent(event);
    return policy.isObserving ? undefined : due;
  };
}
