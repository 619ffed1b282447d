// What OpenClaw loads as a plugin.
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import manifest from "../../openclaw.plugin.json";
import { readCommandLine } from "../../src/openclaw/command-line.ts";
import { installAbove } from "../../src/openclaw/entry.ts";
import { ADMIN_SCOPE } from "../../src/openclaw/owner.ts";
import { findState, PLUGIN_ID, pluginFolder } from "../../src/openclaw/paths.ts";
import { createFaults, warn } from "../context/faults.ts";
import { inCharge, install } from "../loader/install.ts";
import type { Preload } from "../patches/patch.ts";
import type * as Answers from "./answers.ts";
import type { PluginApi, SchedulerContext } from "./api.ts";
import { addCliCommand } from "./cli.ts";
import { registerTab } from "./tab.ts";

const { failOpen } = createFaults((part, cause) =>
  warn(`${part} failed, and the gateway goes on without it: ${cause}`),
);

function registerCli(api: PluginApi, root: string, app: string): void {
  for (const descriptor of manifest.cliCommands) {
    const names = { commands: [descriptor.name], descriptors: [descriptor] };
    api.registerCli?.(({ program }) => addCliCommand(program, { ...descriptor, root, app }), names);
  }
}

function registerAnswers(api: PluginApi, folder: string, guard: Preload): void {
  const file = path.join(folder, "answers.cjs");
  const answers = (): typeof Answers => createRequire(file)(file);
  api.registerCommand?.({
    name: "guard",
    description: "See what the agents do and spend, and stop or pause them",
    // Otherwise `/guard status` would go to the model.
    acceptsArgs: true,
    requiredScopes: [ADMIN_SCOPE],
    handler: (call) => answers().answerCommand(inCharge() ?? guard, call),
  });
  api.registerHttpRoute?.({
    path: `/${PLUGIN_ID}/metrics`,
    auth: "gateway",
    match: "exact",
    handler: (request, response) => answers().serveMetrics(inCharge() ?? guard, request, response),
  });
  guard.failOpen("the page", () =>
    registerTab(api, guard.app, (request, response) => answers().servePage(inCharge() ?? guard, request, response)),
  );
  let stopMessages: (() => void) | undefined;
  api.registerService?.({
    id: `${PLUGIN_ID}-messages`,
    start() {
      stopMessages?.();
      stopMessages = guard.failOpen("the owner's chat", () => answers().startMessages(inCharge() ?? guard, api));
    },
    stop: () => stopMessages?.(),
  });
  let scheduling: SchedulerContext | undefined;
  let stopJobs: (() => void) | undefined;
  api.on?.("gateway_start", (_, context) => {
    scheduling ??= context;
  });
  api.registerService?.({
    id: `${PLUGIN_ID}-jobs`,
    start(context) {
      if (context?.getCron) scheduling = context;
      stopJobs?.();
      stopJobs = guard.failOpen("the paused jobs", () =>
        answers().keepJobs(
          () => inCharge() ?? guard,
          () => scheduling?.getCron?.(),
        ),
      );
    },
    stop: () => stopJobs?.(),
  });
  // Load the handlers now, since a later deploy may replace the file while this gateway runs.
  if (guard.runsGateway) answers();
}

function register(api: PluginApi): void {
  const state = findState(process.env, readCommandLine(process.argv.slice(2)).profile);
  const app = installAbove(fs.realpathSync(process.argv[1] ?? ""));
  if (!app) throw new Error("the program that is running is in no OpenClaw install");
  // This code may run from a copy in a temporary folder, which says nothing of the install and may soon be gone.
  const root = api.rootDir ?? pluginFolder(state);
  const folder = path.join(root, "dist", "runtime");
  failOpen("the openclaw guard command", () => registerCli(api, root, app));
  if (api.registrationMode === "cli-metadata") return;

  const earlier = inCharge();
  install({ app, folder, loader: "plugin" });
  const guard = inCharge();
  if (!guard) return;
  // If the injected block has loaded the guard, disabling the plugin must not switch it off.
  if (!earlier || earlier.solePlugin) guard.solePlugin ??= "enabled";
  // A gateway stops a disabled plugin's service without a restart. The patches remain, and must stop acting then.
  const follow = (): void => guard.failOpen("the plugin's switch", () => inCharge()?.layers()?.life.followPlugin());
  guard.failOpen("the plugin's switch", () => api.registerService?.({ id: PLUGIN_ID, start: follow, stop: follow }));
  guard.failOpen("the chat command and the metrics", () => registerAnswers(api, folder, guard));
}

export default {
  id: PLUGIN_ID,
  name: manifest.name,
  // OpenClaw calls this several times in one start, each time on a fresh copy of this module.
  register: (api: PluginApi = {}): void => failOpen("the plugin", () => register(api)),
};
