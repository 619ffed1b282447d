// The state of the guard in this gateway, for /guard and the metrics.

import type { CoverageFacts } from "../../src/coverage/coverage.ts";
import { profileIn } from "../../src/openclaw/paths.ts";
import { isStale, liveWatchdog } from "../../src/store/watchdog-record.ts";
import type { Mode } from "../../src/util/mode.ts";
import { shellWord } from "../../src/util/printable.ts";
import { canWatch } from "../../src/watchdog/launch.ts";
import type { Context } from "../context/context.ts";
import type { Preload } from "../patches/patch.ts";

export interface Health {
  state: string;
  version: string;
  loader: string;
  /** Each layer's mode, by its name in the settings. Overrides for single agents are not included. */
  modes: Record<string, Mode>;
  failedPatches: string[];
  /** Missing where the watchdog is off or unsupported. */
  watchdog?: "running" | "not running";
}

export function contextOf(guard: Preload): Context {
  const context = guard.layers()?.context;
  if (!context) throw new Error("the guard's runtime is not loaded");
  return context;
}

/** How to run the guard's commands on this gateway's host. With the plugin, this form always exists. */
export const hostCommandOf = ({ profile = profileIn(process.env) }: Preload): string =>
  `openclaw${profile ? ` --profile ${shellWord(profile)}` : ""} guard`;

export function coverageFactsOf(guard: Preload): CoverageFacts {
  const { config, settings, mode } = contextOf(guard);
  const gateways = [{ mode: mode("on"), patches: guard.patches }];
  return { config: config(), app: guard.app, settings: settings(), gateways };
}

export function healthOf(guard: Preload): Health {
  const { version, loader, patches } = guard;
  const context = contextOf(guard);
  const { state } = context;
  const modes = Object.fromEntries(
    Object.entries(context.settings()).flatMap(([name, section]) =>
      typeof section === "object" && "mode" in section ? [[name, context.mode(section.mode)]] : [],
    ),
  );
  const failedPatches = Object.keys(patches).filter((name) => patches[name]?.state === "failed");
  const health = { state, version, loader, modes, failedPatches };
  if (modes.watchdog === "off" || !canWatch(process.platform)) return health;
  const live = liveWatchdog(state);
  return { ...health, watchdog: live && !isStale(live) ? "running" : "not running" };
}
