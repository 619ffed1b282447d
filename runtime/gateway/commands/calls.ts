// Tells the commands which ones the model has called for, so that each spawn can be matched to its call.
import { tryParse } from "../../../src/json/json.ts";
import { hasExecSign } from "../../../src/openclaw/exec.ts";
import type { Layer } from "../../../src/turn/layer.ts";
import type { Turn } from "../../../src/turn/turn.ts";
import type { Context } from "../../context/context.ts";
import type { Commands } from "./commands.ts";

export function createCallsLayer(shared: Context, commands: Commands): Layer {
  function wantsReply({ caller }: Turn): boolean {
    const own = shared.for(caller);
    // A gateway that an agent started knows its commands only by their calls, and the watchdog needs them marked.
    if (own.mode(own.settings().caps.mode) !== "off" || hasExecSign(process.env)) return true;
    // Before the process supervisor's `scopeKey`, a spawn doesn't name its agent. Match it to the tool call, or
    // per-agent settings would be ignored.
    const { caps, watchdog } = shared.settings();
    return caller.agent !== undefined && [caps, watchdog].some((layer) => shared.mode(layer.mode) !== "off");
  }

  return {
    name: "the matching of commands to calls",
    wantsReply,
    onCall(turn, call) {
      // Tool Search nests the command under another tool's name, so every call with one counts.
      const args = call.args.includes('"command"') && wantsReply(turn) && tryParse(call.args);
      if (args) commands.expect({ ...args, ...args.args }, turn.caller);
    },
  };
}
