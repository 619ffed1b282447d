// The cutting of loops, for programs that are no gateway.
import { createLoopDetector } from "../detect/detector.ts";
import type { Channel } from "../detect/verdict.ts";
import type { LoopEvent, RecoveryEvent, SilenceEvent } from "../events/loop.ts";
import { createLoopsLayer } from "../layers/loops/layer.ts";
import type { Policy } from "../layers/loops/policy.ts";
import type { Fetch } from "../transport/fetch/call.ts";
import { createFetchTransport } from "../transport/fetch/fetch.ts";
import type { HttpRequest, ModelRequest } from "../transport/fetch/request.ts";
import { Guard } from "../turn/guard.ts";
import type { Layer } from "../turn/layer.ts";
import type { ToolCall } from "../turn/message.ts";
import type { Turn } from "../turn/turn.ts";

type CallListener = (call: ToolCall) => void;

export interface GuardOptions extends Policy {
  /** Overrides the policy for one request. */
  policyFor?(request: { url: URL; model?: string }): Policy | undefined;
  /** May edit `request.body` before it is sent, and returns whether it did. A signed request is never offered. */
  rewrite?(request: ModelRequest): boolean;
  /** Stores the text of a cut and returns where, for the notice and the event. */
  keep?(channel: Channel, text: string): string | undefined;
  /** Asked for each response. What it returns is given each whole tool call, even where `mode` is `off`. */
  callListener?(): CallListener | undefined;
  /** Called for each response that is watched. */
  onStream?(): void;
  onEvent?(event: LoopEvent | RecoveryEvent): void;
  onSilence?(event: SilenceEvent): void;
  /** Called when the guard itself fails. The request or stream then goes on unguarded. */
  onFault?(error: unknown): void;
}

/** The options that see requests and calls, as a layer. */
function callbacksOf(options: GuardOptions): Layer {
  const listeners = new WeakMap<Turn, CallListener | undefined>();
  return {
    name: "a callback",
    editRequest: (_, request) => options.rewrite?.((request as HttpRequest).http) ?? false,
    wantsReply: (turn) => listeners.set(turn, options.callListener?.()).get(turn) !== undefined,
    onCall: (turn, call) => listeners.get(turn)?.(call),
  };
}

/** Returns a fetch that behaves as the given one, except that it cuts a model's stream when it falls into a loop. */
export function guardFetch<F extends (input: never, init?: never) => Promise<unknown>>(
  given: F,
  options: GuardOptions = {},
): F {
  // A wrong preset is the programmer's mistake, and is told now.
  if (options.preset !== undefined) createLoopDetector({ preset: options.preset });
  const policies = new WeakMap<Turn, Policy>();
  // The options may be an instance's methods, and may change later, so they are not copied.
  const loops = createLoopsLayer({
    namesFiles: true,
    policyFor(turn) {
      const { mode, preset, ratio, retries } = options;
      // The caller's own function is asked once for each request. If it throws, the request is left alone.
      const ask = (): Policy => ({ mode, preset, ratio, retries, ...options.policyFor?.(turn.target) });
      const policy = policies.get(turn) ?? guard.failOpen(ask) ?? { mode: "off" };
      policies.set(turn, policy);
      return policy;
    },
    keep: (_, channel, text) => options.keep?.(channel, text),
    onEvent: (_, event) => (event.event === "silence" ? options.onSilence?.(event) : options.onEvent?.(event)),
    onFault: (error) => guard.fault(error),
  });
  const guard: Guard = new Guard({
    layers: [loops, callbacksOf(options)],
    onFault: (_, error) => options.onFault?.(error),
  });
  return createFetchTransport(guard)(given as unknown as Fetch, () => options.onStream?.()) as unknown as F;
}
