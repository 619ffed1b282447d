// The bulk of the guard, bundled apart from the preload and loaded on first need.
import { isMainThread } from "node:worker_threads";
import { createGuard } from "../../src/layers/index.ts";
import { createOutageLayer } from "../../src/layers/outage/layer.ts";
import { createRunsLayer } from "../../src/layers/runs/layer.ts";
import { createSpendLayer } from "../../src/layers/spend/layer.ts";
import { type Caller, findOrigin } from "../../src/openclaw/caller.ts";
import { findState } from "../../src/openclaw/paths.ts";
import { createFailedRuns } from "../../src/transport/harness/failed-runs.ts";
import { type Context, createContext } from "../context/context.ts";
import { outputStore, privateStore } from "../context/output-store.ts";
import { tidyChats } from "./chat.ts";
import { createCallsLayer } from "./commands/calls.ts";
import { type Commands, createCommands } from "./commands/commands.ts";
import { expireOutput } from "./commands/expiry.ts";
import { offerTools } from "./commands/tools-path.ts";
import { createLife, type Life } from "./life/life.ts";
import { createRoutes, type Routes } from "./routes.ts";
import type { Runtime } from "./runtime.ts";
import { startSpend } from "./spend.ts";

export interface Layers {
  context: Context;
  commands: Commands;
  life: Life;
  routes: Routes;
  /** What only a running gateway gets. */
  startGateway(): void;
}

export function createLayers(runtime: Runtime): Layers {
  const context = createContext(findState(process.env, runtime.profile), runtime);
  const commands = createCommands(runtime, context);
  const life = createLife(runtime, context);
  const runs = createRunsLayer({ contextFor: context.for, fault: runtime.fault });
  const failedRuns = createFailedRuns();
  const host = {
    contextFor: (caller: Caller) => context.for(caller, runs.contextOf),
    findOrigin: (request?: string) => findOrigin(globalThis, request),
    outputStore,
    privateStore,
    onCutReply: tidyChats(runtime),
    fault: runtime.fault,
  };
  const spend = createSpendLayer(host, { app: runtime.app, isGateway: runtime.runsGateway && isMainThread });
  return {
    context,
    commands,
    life,
    routes: createRoutes(
      runtime,
      context,
      createGuard(host, spend, createCallsLayer(context, commands), runs, createOutageLayer(host), failedRuns),
      failedRuns.add,
    ),
    startGateway() {
      if (!isMainThread) return;
      // Read now, so that a mistake in the settings is told at the start, and no request waits for a parse.
      context.settings();
      context.config();
      if (context.mode("on") !== "off") offerTools(context.state);
      expireOutput(runtime, context);
      life.begin();
      runtime.failOpen("the spend meter", () => startSpend(runtime, context, spend));
    },
  };
}
