// The stand-in install with quick thresholds and an error handler, and what its watchdog leaves behind.
import fs from "node:fs";
import path from "node:path";
import { vi } from "vitest";
import { liveWatchdog } from "../../src/store/watchdog-record.ts";
import { startOf } from "../../src/system/identity.ts";
import { linesOf, newInstall } from "./install.ts";

/** Short thresholds, and no redline from the machine's own load. */
export const QUICK = {
  sampleSeconds: 0.1,
  graceSeconds: 0.4,
  poisonPill: { seconds: 1 },
  redline: { cpuSeconds: 3600, memoryPercent: 100, diskPercent: 100 },
};

/** Each of these ends by itself, so that a failed test leaves nothing behind. */
export const spin = (seconds = 40) => `while [ $SECONDS -lt ${seconds} ]; do :; done`;
export const compute = (seconds) =>
  `'${process.execPath}' -e 'for (const end = Date.now() + ${seconds}e3; Date.now() < end; );'`;
export const until = (probe) => vi.waitUntil(probe, { timeout: 40_000, interval: 25 });
export const isRunning = (pid) => startOf(pid) !== undefined;

export function watchedInstall({ watchdog = {}, settings = {}, env = {}, ...options } = {}) {
  const stateFiles = { "llm-stream-guard.json": JSON.stringify({ ...settings, watchdog: { ...QUICK, ...watchdog } }) };
  const install = newInstall({ stateFiles, isGuarded: true, ...options });
  const { app, state } = install;
  const [handler, calls] = ["on error; $HOME.sh", "calls"].map((name) => path.join(app, name));
  fs.writeFileSync(handler, `#!/bin/sh\necho "[$#, $1]" >>'${calls}'\n`, { mode: 0o755 });
  Object.assign(install.env, { OPENCLAW_ERROR_HANDLER: handler }, env);
  const incidents = path.join(state, "workspace/memory/core/incidents");

  return {
    ...install,
    handler,
    watchdog: () => until(() => liveWatchdog(state)),
    /** Each is the count of the handler's arguments, and the first. */
    calls: () => linesOf(calls).map((line) => JSON.parse(line)),
    incidents: () =>
      (fs.existsSync(incidents) ? fs.readdirSync(incidents) : [])
        .filter((name) => name.endsWith(".md"))
        .map((name) => fs.readFileSync(path.join(incidents, name), "utf8")),
    /** Waits for a PID that a command has written to a file. */
    pidIn: (name) => until(() => Number(linesOf(path.join(app, name))[0])),
    /** Waits until the watchdog has taken this many more samples. */
    async samples(count) {
      const beats = new Set();
      await until(() => beats.add(liveWatchdog(state)?.heartbeat.getTime()).size > count);
    },
  };
}
