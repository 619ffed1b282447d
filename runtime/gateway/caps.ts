// The request tier as the gateway has it: limits from the settings, and full copies and records in the store.
import fs from "node:fs";
import path from "node:path";
import { LRUCache } from "lru-cache";
import { createCapPass } from "../../src/conversation/cap.ts";
import type { Conversation, Pass } from "../../src/conversation/conversation.ts";
import { createOfferPass } from "../../src/conversation/offer.ts";
import type { ToolCall } from "../../src/dialect/tools.ts";
import { tryParse } from "../../src/json/json.ts";
import type { Caller } from "../../src/openclaw/caller.ts";
import { hasExecSign } from "../../src/openclaw/exec.ts";
import { redactedCommand } from "../../src/redact/redact.ts";
import type { CapSettings } from "../../src/settings/caps.ts";
import { entryOfAgent } from "../../src/settings/schema.ts";
import { keepText } from "../../src/store/output.ts";
import type { Guard } from "../../src/transport/guard.ts";
import { logsNamedIn } from "../../src/truncate/notice.ts";
import type { Work } from "../../src/util/work.ts";
import type { Context } from "../context/context.ts";
import { outputStore } from "../context/output-store.ts";
import type { Commands } from "./commands/commands.ts";
import type { Runtime } from "./runtime.ts";

/** The arguments, in characters, of calls whose results may come in a request without them. */
const REMEMBERED_CALL_CHARS = 1_000_000;
const REMEMBERED_CALLS = 1000;
const REMEMBERED_PASSES = 16;

type CapPass = ReturnType<typeof createCapPass>;

export interface Caps extends Pick<Guard, "callListener"> {
  passes(): Pass[];
}

function needsCalls(context: Context): boolean {
  // A gateway that an agent started knows its commands only by their calls, and the watchdog needs them marked.
  if (context.mode(context.settings().caps.mode) !== "off" || hasExecSign(process.env)) return true;
  // On earlier releases only its call tells whose a command is. Without it, the settings for all would count.
  const { mode, settings } = context.for({});
  const { caps, watchdog } = settings();
  return context.caller.agent !== undefined && [caps, watchdog].some((layer) => mode(layer.mode) !== "off");
}

/** Makes the function that gives one caller's caps. */
export function createCaps(runtime: Runtime, commands: Commands): (context: Context) => Caps {
  const calls = new LRUCache<string, ToolCall>({ max: REMEMBERED_CALLS, maxSize: REMEMBERED_CALL_CHARS });
  /** A pass remembers its cuts, so all callers with the same limits and folder share one. */
  const shared = new LRUCache<string, { settings: CapSettings; cap: CapPass }>({ max: REMEMBERED_PASSES });
  /** Whose request the passes are working on. Long ones take turns. */
  let working: Context;

  function capFor(context: Context, isObserving: boolean): CapPass {
    const settings = context.settings().caps;
    const store = outputStore(context);
    const key = JSON.stringify([
      entryOfAgent(context.settings(), context.caller.agent)?.match,
      store.folder,
      isObserving,
    ]);
    const known = shared.get(key);
    if (known?.settings === settings) return known.cap;
    const cap = createCapPass({
      settings,
      isObserving,
      keep: (tool, whole) => (isObserving ? { file: store.folder } : keepText(store, tool, whole)),
      isKept: (file) => isObserving || fs.existsSync(file),
      recall: (id) => calls.get(id),
      onFault: (error) => runtime.fault("the cap on results", error),
      onSaving(saving, args, sent) {
        // An output may quote a notice, or forge one.
        const log = logsNamedIn(sent).find(
          (file) => !isObserving && path.normalize(file).startsWith(store.folder + path.sep),
        );
        const about = { log, command: redactedCommand(args.command, context.variables()) };
        working.audit({
          event: "cap",
          outcome: isObserving ? "observed" : "cut",
          tier: "request",
          ...saving,
          ...about,
        });
      },
    });
    shared.set(key, { settings, cap });
    return cap;
  }

  function* capAs(context: Context, isObserving: boolean, conversation: Conversation): Work<boolean> {
    const work = capFor(context, isObserving)(conversation);
    for (;;) {
      working = context;
      const step = work.next();
      if (step.done) return step.value;
      yield;
    }
  }

  function onCall(call: ToolCall, caller: Caller): void {
    if (call.id) calls.set(call.id, call, { size: call.args.length + 1 });
    // Most streams don't say whose arguments these are, but only a command matches a spawn.
    const args = call.args.includes('"command"') && tryParse(call.args);
    if (args) commands.expect({ ...args, ...args.args }, caller);
  }

  return (context) => ({
    passes() {
      const { caps } = context.settings();
      const mode = context.mode(caps.mode);
      if (mode === "off") return [];
      const cap: Pass = (conversation) => capAs(context, mode === "observe", conversation);
      return mode === "on" && caps.offerArguments ? [cap, createOfferPass(caps)] : [cap];
    },
    callListener: () => (needsCalls(context) ? (call) => onCall(call, context.caller) : undefined),
  });
}
