import { Command } from "commander";
import { execa } from "execa";
import { modeFromEnv } from "../src/settings/environment.ts";
import { loadSettings } from "../src/store/settings.ts";
import { isStale, liveWatchdog, releaseWatch } from "../src/store/watchdog-record.ts";
import { isAlive, type ProcessIdentity } from "../src/system/identity.ts";
import { killTree } from "../src/system/kill.ts";
import { gentlest } from "../src/util/mode.ts";
import { printable } from "../src/util/printable.ts";
import { canWatch, platformLimits, WATCHDOG_BUNDLE, WATCHDOG_NODE_FLAGS } from "../src/watchdog/launch.ts";
import { packagePath } from "./bundle.ts";
import type { Plan } from "./change.ts";
import { example, type GatewayOptions, profileOption, stateOf } from "./options.ts";
import { Refusal } from "./refusal.ts";
import { say } from "./terminal.ts";

/** Long enough for the watchdog to finish a kill, with the default grace period. */
const STOP_WAIT_MS = 8000;

async function stop(watchdog: ProcessIdentity): Promise<void> {
  // Signal 0 throws at once if the watchdog is another user's.
  if (isAlive(watchdog)) process.kill(watchdog.pid, 0);
  await killTree([watchdog], () => [watchdog].filter(isAlive), { graceMs: STOP_WAIT_MS });
}

/** Carry this out after the runtime has been removed, or a running gateway starts another watchdog. */
export function planWatchdogStop(state: string): Plan {
  const watchdog = liveWatchdog(state);
  if (!watchdog) return { changes: [], carryOut: async () => 0 };
  const make = (): void => releaseWatch(state, watchdog.pid);
  const changes: Plan["changes"] = [{ verbs: ["stop", "Stopped"], object: `the watchdog, PID ${watchdog.pid}`, make }];
  return { changes, carryOut: (run) => stop(watchdog).then(() => run(changes)) };
}

function announce(state: string): void {
  const current = liveWatchdog(state);
  if (current && !current.starter && !isStale(current)) {
    throw new Refusal(
      printable(`A watchdog for ${state} is already running in the foreground, as PID ${current.pid}.`),
      "Stop that one first, or see what it sees: llm-stream-guard watchdog --once",
    );
  }
  const { settings } = loadSettings(state);
  const mode = gentlest(modeFromEnv(process.env), settings.mode, settings.watchdog.mode);
  say(
    printable(`Watching the agent's commands for ${state} (mode: ${mode}). Ctrl-C stops it.`),
    ...(current ? [`It takes over from the gateway's watchdog, PID ${current.pid}.`] : []),
    ...[platformLimits(process.platform) ?? []].flat(),
  );
}

async function watchdog(options: GatewayOptions & { once?: boolean }): Promise<void> {
  const state = stateOf(options);
  if (!canWatch(process.platform)) throw new Refusal(platformLimits(process.platform) ?? "", "WSL 2 is Linux enough.");
  if (!options.once) announce(state);
  const args = [...WATCHDOG_NODE_FLAGS, packagePath("dist", "runtime", WATCHDOG_BUNDLE), state];
  if (options.once) args.push("--once");
  const child = execa(process.execPath, args, { stdio: "inherit", reject: false, forceKillAfterDelay: false });
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"] as const) process.on(signal, () => child.kill(signal));
  process.exitCode = (await child).exitCode ?? 1;
}

export const watchdogCommand = new Command("watchdog")
  .description("run the watchdog in the foreground; a guarded gateway otherwise starts its own")
  .addOption(profileOption())
  .option("--once", "print what it sees now, and change nothing")
  .addHelpText("after", example("llm-stream-guard watchdog --once"))
  .action(watchdog);
