// The breaker as a library.

import { collapsePasses } from "./conversation/collapse.ts";
import type { ModelRequest } from "./conversation/conversation.ts";
import { createLoopDetector } from "./detect/detector.ts";
import type { Policy } from "./reply/policy.ts";
import { underGuard } from "./transport/fetch/fetch.ts";
import type { Fetch } from "./transport/fetch/request.ts";
import type { Guard } from "./transport/guard.ts";

export interface GuardOptions extends Policy, Omit<Guard, "policyFor" | "passesFor" | "hidesFiles"> {
  /** Overrides the policy for one request. */
  policyFor?(request: { url: URL; model?: string }): Policy | undefined;
  /** May edit `request.body` before it is sent, and returns whether it did. A signed request is never offered. */
  rewrite?(request: ModelRequest): boolean;
}

/** Returns a fetch that behaves as the given one, except that it cuts a model's stream when it falls into a loop. */
export function guardFetch<F extends (input: never, init?: never) => Promise<unknown>>(
  given: F,
  options: GuardOptions = {},
): F {
  // A wrong preset is the programmer's mistake, and is told now.
  if (options.preset !== undefined) createLoopDetector({ preset: options.preset });
  // The options may be an instance's methods, and may change later, so they are not copied.
  const guard: Guard = {
    policyFor(request) {
      const { mode, preset, ratio, retries } = options;
      return { mode, preset, ratio, retries, ...options.policyFor?.(request) };
    },
    passesFor: (policy) => [
      ...collapsePasses(policy),
      ({ request }) => ("body" in request && options.rewrite?.(request)) ?? false,
    ],
    keep: (channel, text) => options.keep?.(channel, text),
    callListener: () => options.callListener?.(),
    onStream: () => options.onStream?.(),
    onEvent: (event) => options.onEvent?.(event),
    onSilence: (event) => options.onSilence?.(event),
    onFault: (error) => options.onFault?.(error),
  };
  return underGuard(given as unknown as Fetch, guard) as unknown as F;
}
