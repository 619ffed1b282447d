// The routes to a model that fetch doesn't see, as the gateway has them.

import type { Caller } from "../../src/openclaw/caller.ts";
import {
  COMMAND_SIGNS,
  type Harness,
  harnessOf,
  type Launch,
  ownerOf,
  withOutputLimit,
} from "../../src/openclaw/harnesses.ts";
import { mayAvoidFetch } from "../../src/openclaw/routes.ts";
import { harnessOutputBytes } from "../../src/settings/cap-limits.ts";
import { isExempt } from "../../src/settings/caps.ts";
import { callers } from "../../src/store/kinds.ts";
import { formatMark, HARNESS_VARIABLE, newMark, stateIdOf } from "../../src/store/mark.ts";
import { createAgentTransport } from "../../src/transport/agent/agent.ts";
import type { StreamFunction } from "../../src/transport/agent/request.ts";
import type { Guard } from "../../src/transport/guard.ts";
import { openClaude } from "../../src/transport/harness/claude.ts";
import { openCodex } from "../../src/transport/harness/codex.ts";
import { joinPipes, type Pipes } from "../../src/transport/harness/pipes.ts";
import type { HarnessGuard, Link, Protocol } from "../../src/transport/harness/protocol.ts";
import { UNBUFFERED } from "../../src/watchdog/programs.ts";
import type { Context } from "../context/context.ts";
import type { Runtime } from "./runtime.ts";
import { stuckPolicyFor } from "./stuck.ts";

export interface Routes {
  besideFetch(guard: Guard): Guard;
  guardStream(send: StreamFunction, onStream: () => void): StreamFunction;
  /** How to start a program that is a harness, and what to do with its pipes. */
  guardHarness(launch: Launch, onStream: () => void): (Launch & { join(pipes: Pipes): void }) | undefined;
}

/** `contextNow` is that of whoever is calling at the time, who may be named in a system prompt. */
export function createRoutes(
  runtime: Runtime,
  contextNow: (prompt?: string) => Context,
  guardFor: (caller: Caller) => Guard,
): Routes {
  const { wrap, besideFetch } = createAgentTransport();

  function launchOf(harness: Harness, launch: Launch): Launch {
    const starter = contextNow();
    const { settings, mode, state, caller } = starter.for(ownerOf(harness, launch, starter.caller));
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
    besideFetch,
    guardStream: (send, onStream) =>
      wrap(send, (model, context) =>
        runtime.failOpen("the stream breaker", () =>
          mayAvoidFetch(model) ? { ...guardFor(contextNow(context.systemPrompt).caller), onStream } : undefined,
        ),
      ),
    guardHarness(launch, onStream) {
      const harness = harnessOf(launch.argv);
      if (!harness) return undefined;
      const warn = (error: unknown): void => runtime.fault(`the guard on replies from ${harness.name}`, error);
      function guard(): HarnessGuard {
        const context = contextNow();
        return { ...guardFor(context.caller), onStream, stuckPolicyFor: (target) => stuckPolicyFor(context, target) };
      }
      const open = (link: Link): Protocol =>
        harness.name === "Codex" ? openCodex(link) : openClaude(link, harness.model);
      return {
        ...launchOf(harness, launch),
        join(pipes) {
          if (harness.speaksLines) joinPipes(pipes, open, { guard, warn });
          else warn(new Error("it was started in a way that lets no reply be interrupted"));
        },
      };
    },
  };
}
