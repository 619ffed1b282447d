// The bulk of the guard, bundled apart from the preload and loaded on first need.
import { isMainThread } from "node:worker_threads";
import { findState } from "../src/settings/state.ts";
import { guardFetch } from "../src/stream/guard-fetch.ts";
import type { Fetch } from "../src/stream/request.ts";
import { breakerOptions } from "./breaker.ts";
import { capOptions } from "./caps.ts";
import { type Commands, createCommands } from "./commands/commands.ts";
import { expireOutput } from "./commands/output-store.ts";
import { offerTools } from "./commands/tools-path.ts";
import { type Context, createContext } from "./context.ts";
import type { Host } from "./host.ts";
import { createLife, type Life } from "./life/life.ts";
import { announce } from "./life/presence.ts";

export interface Layers {
  context: Context;
  commands: Commands;
  life: Life;
  /** Older runtimes call this after a handover, so its signature stays. */
  guardFetch(native: Fetch, onStream: () => void): Fetch;
  /** What only a running gateway gets. */
  startGateway(): void;
}

export function createLayers(host: Host): Layers {
  const context = createContext(findState(process.env, host.profile), host.failOpen);
  const commands = createCommands(host, context);
  const caps = capOptions(context, host, commands);
  const life = createLife(host, context);
  return {
    context,
    commands,
    life,
    guardFetch: (native, onStream) => guardFetch(native, { ...breakerOptions(context, host), ...caps, onStream }),
    startGateway() {
      if (!isMainThread) return;
      // Read now, so that a mistake in the file is told at the start and not at the first request.
      context.settings();
      if (context.mode("on") !== "off") offerTools(context.state);
      announce(host, context.state);
      expireOutput(host, context);
      life.begin();
    },
  };
}
