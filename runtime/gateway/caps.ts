// The request tier as the gateway has it: limits from the settings, and full copies and records in the store.
import fs from "node:fs";
import { LRUCache } from "lru-cache";
import { createCapPass } from "../../src/conversation/cap.ts";
import type { Pass } from "../../src/conversation/conversation.ts";
import { createOfferPass } from "../../src/conversation/offer.ts";
import type { ToolCall } from "../../src/dialect/tools.ts";
import { tryParse } from "../../src/json.ts";
import { hasExecSign } from "../../src/openclaw/exec.ts";
import type { CapSettings } from "../../src/settings/caps.ts";
import { keepText } from "../../src/store/output.ts";
import type { Guard } from "../../src/transport/guard.ts";
import type { Context } from "../context/context.ts";
import { outputStore } from "../context/output-store.ts";
import type { Commands } from "./commands/commands.ts";
import type { Runtime } from "./runtime.ts";

/** The arguments, in characters, of calls whose results may come in a request without them. */
const REMEMBERED_CALL_CHARS = 1_000_000;
const REMEMBERED_CALLS = 1000;

export interface Caps extends Pick<Guard, "callListener"> {
  passes(): Pass[];
}

export function createCaps(context: Context, runtime: Runtime, commands: Commands): Caps {
  const calls = new LRUCache<string, ToolCall>({ max: REMEMBERED_CALLS, maxSize: REMEMBERED_CALL_CHARS });
  let current: { settings: CapSettings; isObserving: boolean; cap: Pass } | undefined;

  function capFor(settings: CapSettings, isObserving: boolean): Pass {
    if (current?.settings === settings && current.isObserving === isObserving) return current.cap;
    const store = outputStore(context);
    const cap = createCapPass({
      settings,
      isObserving,
      keep: (tool, whole) => (isObserving ? { file: store.folder } : keepText(store, tool, whole)),
      isKept: (file) => isObserving || fs.existsSync(file),
      recall: (id) => calls.get(id),
      onFault: (error) => runtime.fault("the cap on results", error),
      onSaving: (saving) =>
        context.audit({ event: "cap", outcome: isObserving ? "observed" : "cut", tier: "request", ...saving }),
    });
    current = { settings, isObserving, cap };
    return cap;
  }

  function onCall(call: ToolCall): void {
    if (call.id) calls.set(call.id, call, { size: call.args.length + 1 });
    // Most streams don't say whose arguments these are, but only a command matches a spawn.
    const args = call.args.includes('"command"') && tryParse(call.args);
    if (args) commands.expect({ ...args, ...args.args });
  }

  return {
    passes() {
      const { caps } = context.settings();
      const mode = context.mode(caps.mode);
      if (mode === "off") return [];
      const cap: Pass = (conversation) => capFor(caps, mode === "observe")(conversation);
      return mode === "on" && caps.offerArguments ? [cap, createOfferPass(caps)] : [cap];
    },
    // A gateway that an agent started knows its commands only by their calls, and the watchdog needs them marked.
    callListener: () =>
      context.mode(context.settings().caps.mode) !== "off" || hasExecSign(process.env) ? onCall : undefined,
  };
}
