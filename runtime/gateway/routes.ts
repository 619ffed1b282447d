// Puts the guard on each route to a model.

import { findOriginOfRun } from "../../src/openclaw/caller.ts";
import {
  COMMAND_SIGNS,
  type Harness,
  harnessOf,
  type Launch,
  ownerOf,
  withOutputLimit,
} from "../../src/openclaw/harnesses.ts";
import { harnessOutputBytes } from "../../src/settings/cap-limits.ts";
import { isExempt } from "../../src/settings/caps.ts";
import { callers } from "../../src/store/kinds.ts";
import { formatMark, HARNESS_VARIABLE, newMark, stateIdOf } from "../../src/store/mark.ts";
import { createAgentTransport } from "../../src/transport/agent/agent.ts";
import type { StreamFunction } from "../../src/transport/agent/request.ts";
import type { AgentRun } from "../../src/transport/agent/run.ts";
import { openClaude } from "../../src/transport/claude/claude.ts";
import { openCodex } from "../../src/transport/codex/codex.ts";
import { createFetchTransport, type WrapFetch } from "../../src/transport/fetch/fetch.ts";
import { joinPipes, type Pipes } from "../../src/transport/harness/pipes.ts";
import type { Link, Protocol } from "../../src/transport/harness/protocol.ts";
import type { Guard } from "../../src/turn/guard.ts";
import { UNBUFFERED } from "../../src/watchdog/programs.ts";
import type { Context } from "../context/context.ts";
import type { Runtime } from "./runtime.ts";

export interface Routes {
  /** Each `onStream` is called for each reply that is watched. */
  guardFetch: WrapFetch;
  guardStream(send: StreamFunction, run: AgentRun): StreamFunction;
  /** How to start a program that is a harness, and what to do with its pipes. */
  guardHarness(launch: Launch, onStream: () => void): (Launch & { join(pipes: Pipes): void }) | undefined;
}

export function createRoutes(runtime: Runtime, context: Context, guard: Guard, onFailure: Link["onFailure"]): Routes {
  const agent = createAgentTransport(guard);
  const findOrigin: Link["findOrigin"] = (systemPrompt) => findOriginOfRun(globalThis, systemPrompt);

  function launchOf(harness: Harness, launch: Launch): Launch {
    const { settings, mode, state, caller } = context.for(ownerOf(harness, launch, guard.findOrigin().caller));
    const { caps, watchdog } = settings();
    const outputBytes = mode(caps.mode) === "on" && !isExempt(caps, "exec") && harnessOutputBytes(caps);
    const { argv, env } = outputBytes ? withOutputLimit(harness, launch, outputBytes) : launch;
    // With a sign of its own, from a gateway that was started in such a program, it would pass for a command.
    if (mode(watchdog.mode) === "off" || COMMAND_SIGNS.some((sign) => env[sign])) return { argv, env };
    const unbuffered = mode(watchdog.mode) === "on" && UNBUFFERED;
    const mark = newMark(stateIdOf(state));
    runtime.failOpen("the record of a command", () => callers.write(state, mark.commandId, caller));
    return { argv, env: { ...unbuffered, ...env, [HARNESS_VARIABLE]: formatMark(mark) } };
  }

  return {
    guardFetch: createFetchTransport(guard, agent.outerRequest),
    guardStream: (send, run) => (context.mode("on") === "off" ? send : agent.wrap(send, run)),
    guardHarness(launch, onStream) {
      const harness = harnessOf(launch.argv);
      if (!harness) return undefined;
      const warn = (error: unknown): void => runtime.fault(`the guard on replies from ${harness.name}`, error);
      const open = (link: Link): Protocol =>
        harness.name === "Codex" ? openCodex(link) : openClaude(link, harness.model);
      return {
        ...launchOf(harness, launch),
        join(pipes) {
          if (harness.speaksLines) joinPipes(pipes, open, { guard, findOrigin, onStream, onFailure, warn });
          else warn(new Error("it was started in a way that lets no reply be interrupted"));
        },
      };
    },
  };
}
