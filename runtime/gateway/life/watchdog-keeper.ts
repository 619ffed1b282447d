import { type ChildProcess, spawn } from "node:child_process";
import fs from "node:fs";
import type { Socket } from "node:net";
import path from "node:path";
import { createInterface } from "node:readline";
import { NOTE_LINE } from "../../../src/store/commands.ts";
import { withoutMarks } from "../../../src/store/mark.ts";
import { liveWatchdog, needsWatchdog } from "../../../src/store/watchdog-record.ts";
import { canWatch, platformLimits, WATCHDOG_BUNDLE, WATCHDOG_NODE_FLAGS } from "../../../src/watchdog/launch.ts";
import type { Context } from "../../context/context.ts";
import { warn } from "../../context/faults.ts";
import { receiveNote } from "../commands/watch.ts";
import type { Runtime } from "../runtime.ts";

const PART = "the watchdog";
/** How soon a gateway notices that a watchdog which it didn't start has gone. */
const CHECK_EVERY_MS = 5000;
/** The wait before a restart doubles from the first to the longest, until a watchdog has lived for a while. */
const FIRST_WAIT_MS = 1000;
const LONGEST_WAIT_MS = 300_000;
const SETTLED_MS = 60_000;

function spawnWatchdog(bundle: string, state: string): ChildProcess {
  // The gateway's options for Node, such as a debugger's port or a preload, are not for the watchdog.
  const { NODE_OPTIONS: _, ...env } = withoutMarks(process.env);
  const args = [...WATCHDOG_NODE_FLAGS, bundle, state, "--starter", String(process.pid)];
  // It doesn't share the gateway's stderr: a supervisor that waits for that to close would wait for the watchdog.
  const child = spawn(process.execPath, args, { env, detached: true, stdio: ["ignore", "ignore", "pipe"] });
  child.unref();
  if (child.stderr) {
    createInterface({ input: child.stderr })
      // Other lines are Node's stack trace for a damaged bundle, which would look like a crash of the gateway.
      .on("line", (line) => line.startsWith("[LLM Stream Guard]") && console.error(line))
      .on("line", (line) => line.startsWith(NOTE_LINE) && receiveNote(line.slice(NOTE_LINE.length)))
      .on("error", () => {});
    (child.stderr as Socket).unref();
  }
  return child;
}

/** Keeps a watchdog running for as long as this gateway does. `onCheck` runs at every check but the first. */
export function keepWatchdog(runtime: Runtime, context: Context, onCheck: () => void): void {
  const bundle = path.join(runtime.folder, WATCHDOG_BUNDLE);
  const isOff = (): boolean => context.mode(context.settings().watchdog.mode) === "off";
  if (!canWatch(process.platform)) return void (isOff() || warn(platformLimits(process.platform) ?? ""));
  let timer: NodeJS.Timeout | undefined;
  let own: { child: ChildProcess; since: number } | undefined;
  let waitMs = FIRST_WAIT_MS;

  function checkIn(ms: number): void {
    clearTimeout(timer);
    timer = setTimeout(() => runtime.failOpen(PART, () => check(onCheck)), ms).unref();
  }

  function onEnd(child: ChildProcess, failure?: string): void {
    if (own?.child !== child) return;
    if (performance.now() - own.since > SETTLED_MS) waitMs = FIRST_WAIT_MS;
    own = undefined;
    if (failure && waitMs === FIRST_WAIT_MS && fs.existsSync(bundle)) {
      warn(`the watchdog ended (${failure}), and will be started again`);
      context.audit({ event: "fault", part: PART, cause: `it ended (${failure})` });
    }
    checkIn(waitMs);
    waitMs = Math.min(2 * waitMs, LONGEST_WAIT_MS);
  }

  function check(first?: () => void): void {
    if (runtime.successor) return;
    checkIn(CHECK_EVERY_MS);
    // The bundle is gone after an uninstall, and this gateway must not bring the watchdog back.
    if (!fs.existsSync(bundle)) return;
    if (first) runtime.failOpen(PART, first);
    // The watchdog reads the settings for itself, but knows nothing of the plugin.
    if (runtime.solePlugin === "disabled") {
      own?.child.kill();
      own = undefined;
    }
    const isStarting = own && performance.now() - own.since < SETTLED_MS;
    if (isStarting || isOff() || !needsWatchdog(context.state)) return;
    // A child of this gateway with a stale record has hung. One with no record just can't write to the store.
    if (own && !liveWatchdog(context.state)) return;
    own?.child.kill("SIGKILL");
    const child = spawnWatchdog(bundle, context.state);
    own = { child, since: performance.now() };
    child.on("error", (error) => onEnd(child, error.message));
    child.on("exit", (code, signal) => onEnd(child, signal ?? (code === 0 ? undefined : `status ${code}`)));
  }

  runtime.failOpen(PART, check);
}
