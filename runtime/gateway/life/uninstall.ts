// Switches the guard off in a running process once nothing that loaded it is installed any more.
import fs from "node:fs";
import { gatewayConfigFile } from "../../../src/openclaw/config.ts";
import { isPluginWanted } from "../../../src/openclaw/plugin.ts";
import { isUninstalled, setUninstallTest } from "../../../src/store/uninstalled.ts";
import { live } from "../../../src/system/live.ts";
import type { Context } from "../../context/context.ts";
import { warn } from "../../context/faults.ts";
import type { Runtime } from "../runtime.ts";
import { removeStartOf } from "./own-start.ts";

const CHECK_EVERY_MS = 1000;
const SWITCHED_OFF = "switched off, because an uninstall or an OpenClaw update has removed its files";

/** An OpenClaw update also removes the block's folder. The plugin, if it is enabled, then keeps the guard on. */
export function detectUninstall(runtime: Runtime, state: string): void {
  const isPluginEnabled = live((follow) => {
    follow(gatewayConfigFile(state, process.env));
    return isPluginWanted(state);
  });
  setUninstallTest(() => {
    const { block, plugin } = runtime.folders;
    if (!block) return !(plugin && fs.existsSync(plugin));
    return !fs.existsSync(block) && !(plugin && fs.existsSync(plugin) && isPluginEnabled());
  });
}

/** Lets an idle gateway notice an uninstall, and a change of the settings, without waiting for a request. */
export function followInstall(runtime: Runtime, context: Context): void {
  let wasUninstalled = false;
  function check(): void {
    if (runtime.successor) return;
    context.settings();
    if (wasUninstalled === isUninstalled()) return;
    wasUninstalled = !wasUninstalled;
    warn(wasUninstalled ? SWITCHED_OFF : "deployed again, and switched back on");
    // Otherwise `status` would show this gateway as guarded.
    if (wasUninstalled) removeStartOf(context.state, process.pid);
  }
  setInterval(() => runtime.failOpen("the check for an uninstall", check), CHECK_EVERY_MS).unref();
}
