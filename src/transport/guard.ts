import type { Preset } from "../detect/presets.ts";
import type { RatioRule } from "../detect/ratio.ts";
import type { Channel } from "../detect/verdict.ts";
import type { LoopEvent, RecoveryEvent } from "../events/types.ts";
import type { Mode } from "../settings/fields.ts";
import type { OnCall } from "./calls.ts";
import type { ModelRequest } from "./fetch/request.ts";

export const DEFAULT_RETRIES = 1;

/** How one stream is guarded. */
export interface Policy {
  /** `observe` reports loops and changes nothing. Default: `on`. */
  mode?: Mode;
  preset?: Preset;
  /** Other numbers for the `ratio` preset. */
  ratio?: Partial<RatioRule>;
  /** How often the model is asked again after a cut. Default: 1. */
  retries?: number;
}

export interface GuardOptions extends Policy {
  /** Overrides the policy for one request. */
  policyFor?(request: { url: URL; model?: string }): Policy | undefined;
  /** May edit `request.body` before it is sent, and returns whether it did. A signed request is never offered. */
  rewrite?(request: ModelRequest): boolean;
  /** Stores the text of a cut and returns where, for the notice and the event. */
  keep?(channel: Channel, text: string): string | undefined;
  /** Asked for each response. What it returns hears each whole tool call, even where `mode` is `off`. */
  callListener?(): OnCall | undefined;
  /** Called for each response that is watched. */
  onStream?(): void;
  onEvent?(event: LoopEvent | RecoveryEvent): void;
  /** Called when the guard itself fails. The request or stream then goes on unguarded. */
  onFault?(error: unknown): void;
}

/** Runs a step of the guard, or a callback of the caller's, whose failure must not reach the stream. */
export function failOpen<T>({ onFault }: GuardOptions, action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    try {
      onFault?.(error);
    } catch {
      // There is nobody left to tell.
    }
    return undefined;
  }
}
