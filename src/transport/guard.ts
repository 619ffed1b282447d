import type { ModelTarget, Pass } from "../conversation/conversation.ts";
import type { Channel } from "../detect/verdict.ts";
import type { LoopEvent, RecoveryEvent, SilenceEvent } from "../reply/events.ts";
import type { Policy } from "../reply/policy.ts";
import type { ReplyOptions } from "../reply/reply.ts";
import { Reply } from "../reply/reply.ts";
import type { OnCall } from "./calls.ts";

/** What every transport is given. */
export interface Guard {
  policyFor(request: ModelTarget): Policy;
  /** What a request goes through, in order. */
  passesFor(policy: Policy): Pass[];
  /** Stores the text of a cut and returns where, for the notice and the event. */
  keep?(channel: Channel, text: string): string | undefined;
  /** A notice then names its event, and no path of the host. */
  hidesFiles?: boolean;
  /** Asked for each response. What it returns hears each whole tool call, even where `mode` is `off`. */
  callListener?(): OnCall | undefined;
  /** Called for each response that is watched. */
  onStream?(): void;
  onEvent?(event: LoopEvent | RecoveryEvent): void;
  onSilence?(event: SilenceEvent): void;
  /** Called when the guard itself fails. The request or stream then goes on unguarded. */
  onFault?(error: unknown): void;
}

export function tellFault({ onFault }: Guard, error: unknown): void {
  try {
    onFault?.(error);
  } catch {
    // There is nobody left to tell.
  }
}

/** Runs a step of the guard, or a callback of the caller's, whose failure must not reach the stream. */
export function failOpen<T>(guard: Guard, action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    tellFault(guard, error);
    return undefined;
  }
}

/** A reply whose records go to the guard. */
export const guardReply = (guard: Guard, options: Omit<ReplyOptions, "keep" | "onEvent" | "hidesFiles">): Reply =>
  new Reply({
    ...options,
    hidesFiles: guard.hidesFiles,
    keep: (channel, text) => failOpen(guard, () => guard.keep?.(channel, text)),
    onEvent: (event) => failOpen(guard, () => guard.onEvent?.(event)),
  });
