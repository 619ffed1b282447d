// The state of the guard in this gateway, for /guard and the metrics.

import { isStale, liveWatchdog } from "../../src/store/watchdog-record.ts";
import type { Mode } from "../../src/util/mode.ts";
import { canWatch } from "../../src/watchdog/launch.ts";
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

export function healthOf({ version, loader, patches, layers }: Preload): Health {
  const context = layers()?.context;
  if (!context) throw new Error("the guard's runtime is not loaded");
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
