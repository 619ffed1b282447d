// The bulk of the guard, bundled apart from the preload and loaded on first need.
import { isMainThread } from "node:worker_threads";
import { collapsePasses } from "../../src/conversation/collapse.ts";
import type { Pass } from "../../src/conversation/conversation.ts";
import { type Caller, findCaller } from "../../src/openclaw/caller.ts";
import { findState } from "../../src/openclaw/paths.ts";
import type { Policy } from "../../src/reply/policy.ts";
import { underGuard } from "../../src/transport/fetch/fetch.ts";
import type { Fetch } from "../../src/transport/fetch/request.ts";
import type { Guard } from "../../src/transport/guard.ts";
import { type Context, createContext } from "../context/context.ts";
import { createBreaker } from "./breaker.ts";
import { createCaps } from "./caps.ts";
import { type Commands, createCommands } from "./commands/commands.ts";
import { expireOutput } from "./commands/expiry.ts";
import { offerTools } from "./commands/tools-path.ts";
import { createLife, type Life } from "./life/life.ts";
import type { Routes } from "./routes.ts";
import { createRoutes } from "./routes.ts";
import type { Runtime } from "./runtime.ts";
import { createStuck } from "./stuck.ts";

export interface Layers {
  context: Context;
  commands: Commands;
  life: Life;
  routes: Routes;
  /** Whose code is running now. `request` is the text of a request to a model, which names its agent on every release. */
  presentCaller(request?: string): Caller;
  /** A guard with that caller's settings, whose events name it. It is cheap: make one as each request starts. */
  guardFor(caller: Caller): Guard;
  /** Older runtimes call this after a handover, so its signature stays. */
  guardFetch(native: Fetch, onStream: () => void): Fetch;
  /** What only a running gateway gets. */
  startGateway(): void;
}

export function createLayers(runtime: Runtime): Layers {
  const context = createContext(findState(process.env, runtime.profile), runtime);
  const commands = createCommands(runtime, context);
  const breakerFor = createBreaker(runtime);
  const capsFor = createCaps(runtime, commands);
  const stuckFor = createStuck();
  const life = createLife(runtime, context);

  const presentCaller = (request?: string): Caller =>
    runtime.failOpen("the search for a caller", () => findCaller(globalThis, request)) ?? {};

  function guardFor(caller: Caller): Guard {
    const own = context.for(caller);
    const { passes, callListener } = capsFor(own);
    const passesFor = (policy: Policy): Pass[] => [...collapsePasses(policy), ...passes(), stuckFor(own)];
    return { ...breakerFor(own), passesFor, callListener };
  }

  const routes = createRoutes(runtime, (request) => context.for(presentCaller(request)), guardFor);
  return {
    routes,
    context,
    commands,
    life,
    presentCaller,
    guardFor,
    guardFetch: (native, onStream) => (input, init) => {
      const guarded = runtime.failOpen("the stream breaker", () => {
        const caller = presentCaller(typeof init?.body === "string" ? init.body : undefined);
        return underGuard(native, routes.besideFetch({ ...guardFor(caller), onStream }));
      });
      return (guarded ?? native)(input, init);
    },
    startGateway() {
      if (!isMainThread) return;
      // Read now, so that a mistake in the settings is told at the start, and no request waits for a parse.
      context.settings();
      context.config();
      if (context.mode("on") !== "off") offerTools(context.state);
      expireOutput(runtime, context);
      life.begin();
    },
  };
}
