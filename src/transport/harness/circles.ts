// The stuck layer for a turn whose conversation a harness owns, and whose calls are seen only as they happen.
import type { StuckPolicy } from "../../conversation/stuck/pass.ts";
import { imageAt } from "../../conversation/stuck/replies.ts";
import { createStuckWatch, type Due, eventFor } from "../../conversation/stuck/watch.ts";
import type { RunCall } from "../../detect/stuck/step.ts";
import { textIn } from "../../dialect/turns.ts";
import type { Json } from "../../json/json.ts";
import { listOf } from "../../json/json.ts";

export const showsImage = (parts: Json): boolean => listOf(parts).some((part) => /image/i.test(part?.type));

/** A result's text, or all of it where some part is no text. */
export const resultIn = (content: Json): unknown =>
  listOf(content).every((part) => typeof part?.text === "string") ? content && textIn(content) : content;

/** Takes the calls of one reply, with their results, and returns what is to be done. */
export type WatchCircles = (calls: RunCall[], hasImage: boolean) => Due | undefined;

export function watchCircles(policy: StuckPolicy): WatchCircles {
  const watch = createStuckWatch(policy);
  let images = 0;
  return (calls, hasImage) => {
    const due = watch({ calls: hasImage ? [...calls, imageAt(images++)] : calls });
    const event = due && eventFor(due, policy.isObserving, policy.model);
    if (event) policy.onEvent(event);
    return policy.isObserving ? undefined : due;
  };
}
