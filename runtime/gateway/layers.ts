// The bulk of the guard, bundled apart from the preload and loaded on first need.
import { isMainThread } from "node:worker_threads";
import { collapsePasses } from "../../src/conversation/collapse.ts";
import type { Pass } from "../../src/conversation/conversation.ts";
import { findState } from "../../src/openclaw/paths.ts";
import type { Policy } from "../../src/reply/policy.ts";
import { underGuard } from "../../src/transport/fetch/fetch.ts";
import type { Fetch } from "../../src/transport/fetch/request.ts";
import { type Context, createContext } from "../context/context.ts";
import { createBreaker } from "./breaker.ts";
import { createCaps } from "./caps.ts";
import { type Commands, createCommands } from "./commands/commands.ts";
import { expireOutput } from "./commands/expiry.ts";
import { offerTools } from "./commands/tools-path.ts";
import { createLife, type Life } from "./life/life.ts";
import type { Runtime } from "./runtime.ts";

export interface Layers {
  context: Context;
  commands: Commands;
  life: Life;
  /** Older runtimes call this after a handover, so its signature stays. */
  guardFetch(native: Fetch, onStream: () => void): Fetch;
  /** What only a running gateway gets. */
  startGateway(): void;
}

export function createLayers(runtime: Runtime): Layers {
  const context = createContext(findState(process.env, runtime.profile), runtime);
  const commands = createCommands(runtime, context);
  const { passes, callListener } = createCaps(context, runtime, commands);
  const passesFor = (policy: Policy): Pass[] => [...collapsePasses(policy), ...passes()];
  const guard = { ...createBreaker(context, runtime), passesFor, callListener };
  const life = createLife(runtime, context);
  return {
    context,
    commands,
    life,
    guardFetch: (native, onStream) => underGuard(native, { ...guard, onStream }),
    startGateway() {
      if (!isMainThread) return;
      // Read now, so that a mistake in the file is told at the start and not at the first request.
      context.settings();
      if (context.mode("on") !== "off") offerTools(context.state);
      expireOutput(runtime, context);
      life.begin();
    },
  };
}
