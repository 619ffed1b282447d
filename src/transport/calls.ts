// Gathers a reply's tool calls, so that the caller knows of each before the client can run it.

import type { ToolCall } from "../dialect/tools.ts";
import type { CallStep, Hear } from "../reply/delta.ts";

/** Twice the longest command line that Linux takes. Larger arguments are files being written, and are let go. */
const MAX_CHARS = 256 * 1024;

/** `args` is JSON text. The id and the name are there only where the dialect has `callIn`. */
export type OnCall = (call: ToolCall) => void;

export function toAll(...listeners: (OnCall | undefined)[]): OnCall | undefined {
  if (!listeners.some(Boolean)) return undefined;
  return (call) => {
    for (const listener of listeners) listener?.(call);
  };
}

export interface CallListener {
  hear: Hear;
  /** After each event: what it did to a call, and the whole call if it carried one. */
  step(step: CallStep, whole: ToolCall | undefined): void;
}

export function createCallListener(onCall: OnCall, next: Hear): CallListener {
  const parts = new Map<number, string>();
  let chars = 0;
  return {
    hear(channel, text, part = 0) {
      if (channel === "tool-args") {
        chars += text.length;
        if (text && chars <= MAX_CHARS) parts.set(part, (parts.get(part) ?? "") + text);
      }
      next(channel, text, part);
    },
    step(step, whole) {
      if (whole && typeof whole.args === "string" && whole.args.length <= MAX_CHARS) {
        onCall(whole);
        for (const [part, args] of parts) if (args === whole.args) parts.delete(part);
      }
      if (step !== "complete") return;
      for (const args of parts.values()) onCall({ args });
      parts.clear();
      chars = 0;
    },
  };
}
