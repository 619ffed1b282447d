// Marks, records and caps each command of the agent's. Every patch that sees a spawn calls this.

import type { Json } from "../../../src/json/json.ts";
import type { Caller } from "../../../src/openclaw/caller.ts";
import { callerOf, findCaller } from "../../../src/openclaw/caller.ts";
import { asksForPrograms } from "../../../src/openclaw/config.ts";
import { createDirectCalls, DEFAULT_YIELD_MS, type DirectCall } from "../../../src/openclaw/direct-calls.ts";
import { commandIn, hasExecSign } from "../../../src/openclaw/exec.ts";
import { releaseHas } from "../../../src/openclaw/releases.ts";
import { commandCap } from "../../../src/openclaw/results/rules.ts";
import { printsSkill } from "../../../src/openclaw/skills.ts";
import { redactedCommand } from "../../../src/redact/redact.ts";
import { forInstructions } from "../../../src/settings/cap-limits.ts";
import { isExempt } from "../../../src/settings/caps.ts";
import { callers } from "../../../src/store/kinds.ts";
import { formatMark, MARK_VARIABLE, newMark, stateIdOf } from "../../../src/store/mark.ts";
import { isUninstalled } from "../../../src/store/uninstalled.ts";
import { UNBUFFERED } from "../../../src/watchdog/programs.ts";
import type { Context } from "../../context/context.ts";
import type { Runtime } from "../runtime.ts";
import { cappedOutput, copiedOutput, type Deliver, type Output } from "./output.ts";
import type { CommandWatch } from "./watch.ts";
import { watchCommand } from "./watch.ts";

const RECORD = "the record of a command";

export interface Spawn {
  env: NodeJS.ProcessEnv;
  argv: readonly string[];
  cwd?: string;
  isTerminal: boolean;
  /** The key of its session, where the gateway tells. */
  scopeKey?: string;
  /** Hands the gateway output that was held, as if the command had just printed it. */
  deliver: Deliver;
}

/** Its methods never throw. */
export interface Command extends Pick<CommandWatch, "started" | "exited"> {
  /** The environment to start it with, which holds its mark. */
  env: NodeJS.ProcessEnv;
  /** Whether its output is known to go to the model, and so may be cut. */
  isForModel: boolean;
  /** Offers a chunk of output. If this returns false, the patch passes the chunk on unchanged. */
  hold(chunk: Buffer | string): boolean;
  /** Delivers the held output and the watchdog's notes. Call it before the gateway learns that the command has ended. */
  end(): void;
}

export interface Commands {
  /** The model has called `exec` with these arguments. */
  expect(args: Json, caller?: Caller): void;
  /** Returns nothing if the spawn is not an agent's command, or if another patch has already taken it. */
  begin(spawn: Spawn): Command | undefined;
}

export function createCommands(runtime: Runtime, shared: Context): Commands {
  const calls = createDirectCalls();
  /** The marks of commands that have not ended. One spawn may pass two patches. */
  const running = new Set<string | undefined>();
  let stateId: string | undefined;
  let isInRelease: boolean | undefined;

  function hasPrograms(): boolean {
    // A release that has Code Mode may run programs even if the config doesn't ask for it.
    isInRelease ??= releaseHas(runtime.app, "programs");
    return isInRelease || asksForPrograms(shared.config());
  }

  /** Finds the agent and session of a spawn. The sources are listed from the most reliable to the least. */
  function callerBehind({ scopeKey }: Spawn, call: DirectCall | undefined): Caller {
    const present = runtime.failOpen("the search for a caller", () => findCaller(globalThis));
    const known = [callerOf(undefined, scopeKey), present, call?.caller].filter((caller) => caller?.agent);
    return known.find((caller) => caller?.session && caller.agent === known[0]?.agent) ?? known[0] ?? {};
  }

  function outputOf(
    context: Context,
    { argv, cwd, isTerminal, deliver }: Spawn,
    { call, shown }: { call?: DirectCall; shown?: string },
    isForModel: boolean,
  ): Output | undefined {
    const { caps } = context.settings();
    const mode = isExempt(caps, "exec") ? "off" : context.mode(caps.mode);
    if (mode === "off") return undefined;
    const command = call?.command ?? commandIn(argv.at(-1) ?? "");
    const usual = commandCap(command, caps);
    const cap = printsSkill(command, cwd) ? forInstructions(usual) : usual;
    if (mode === "on")
      return isForModel
        ? cappedOutput(runtime, context, { cap, call, command: shown, isTerminal, deliver })
        : copiedOutput(context, cap);
    // Observing. If the tool call was seen, its result is audited with the next request, so don't audit it twice.
    return isForModel && !call ? cappedOutput(runtime, context, { cap, command: shown, isTerminal }) : undefined;
  }

  function begin(spawn: Spawn): Command | undefined {
    if (running.has(spawn.env[MARK_VARIABLE])) return undefined;
    const call = calls.claim(spawn.argv.at(-1) ?? "");
    // If an agent started this gateway, every child inherits OPENCLAW_SHELL=exec, so only a matching call counts.
    if (hasExecSign(process.env) && !call) return undefined;
    const context = shared.for(callerBehind(spawn, call));
    stateId ??= stateIdOf(context.state);
    const mark = newMark(stateId);
    const markText = formatMark(mark);
    const unbuffered = context.mode(context.settings().watchdog.mode) === "on" && UNBUFFERED;
    const env = { ...unbuffered, ...spawn.env, [MARK_VARIABLE]: markText };
    const isForModel = call !== undefined || runtime.failOpen("the output cap", hasPrograms) === false;
    const script = spawn.argv.at(-1) ?? "";
    const shown = runtime.failOpen(RECORD, () =>
      redactedCommand(call?.command ?? commandIn(script), [...context.variables(), env ?? {}]),
    );
    let output = runtime.failOpen("the output cap", () => outputOf(context, spawn, { call, shown }, isForModel));
    // Written even if this agent's watchdog is off: without the record, the watchdog would apply the settings for all.
    if (context.caller.agent || shared.mode(shared.settings().watchdog.mode) !== "off")
      runtime.failOpen(RECORD, () =>
        callers.write(shared.state, mark.commandId, { ...context.caller, command: shown, log: output?.log }),
      );
    const readAfterMs = isForModel ? (call?.yieldMs ?? DEFAULT_YIELD_MS) : undefined;
    const watch = runtime.failOpen(RECORD, () =>
      watchCommand(runtime, context, {
        commandId: mark.commandId,
        script,
        readAfterMs,
        deliver: spawn.deliver,
      }),
    );
    running.add(markText);

    function endOutput(): void {
      const ending = output;
      output = undefined;
      const wasKilled = runtime.failOpen(RECORD, () => watch?.wasKilled()) ?? false;
      runtime.failOpen("the output cap", () => ending?.end(wasKilled));
    }

    return {
      env,
      isForModel,
      started: (pid) => runtime.failOpen(RECORD, () => watch?.started(pid)),
      exited: (code, signal) => runtime.failOpen(RECORD, () => watch?.exited(code, signal)),
      hold(chunk) {
        runtime.failOpen(RECORD, () => watch?.printed());
        if (output && runtime.failOpen("the output cap", isUninstalled)) endOutput();
        const bytes = (): Buffer => (typeof chunk === "string" ? Buffer.from(chunk) : chunk);
        const isHeld = runtime.failOpen("the output cap", () => output?.hold(bytes()) ?? false);
        if (isHeld === undefined) endOutput();
        return isHeld ?? false;
      },
      end() {
        if (!running.delete(markText)) return;
        endOutput();
        runtime.failOpen(RECORD, () => watch?.end());
      },
    };
  }

  return { expect: calls.expect, begin };
}
