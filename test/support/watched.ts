// A stand-in OpenClaw install with the built runtime in it, whose gateway does what it is told over stdin.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { createInterface } from "node:readline";
import { onTestFinished, vi } from "vitest";
import { startOf } from "../../src/store/identity.ts";
import { liveWatchdog } from "../../src/store/watchdog-record.ts";
import { temporaryFolder } from "./folders.ts";

const RUNTIME = new URL("../../dist/runtime", import.meta.url).pathname;

const ENTRY = `
import { createRequire } from "node:module";
const require = createRequire(import.meta.url);
require("./llm_stream_guard/preload.cjs");
const { spawn } = require("node:child_process");
const exec = (command) => new Promise((resolve) => {
  const child = spawn("bash", ["-c", command], { env: { ...process.env, OPENCLAW_SHELL: "exec" } });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => { output += chunk; });
  child.on("close", () => resolve(output));
});
if (process.env.LAUNCHER) {
  const env = { ...process.env, LAUNCHER: "" };
  spawn(process.execPath, process.argv.slice(1), { env, stdio: "inherit" })
    .on("exit", (code, signal) => signal ? process.kill(process.pid, signal) : process.exit(code));
} else require("node:readline").createInterface(process.stdin).on("line", async (line) => {
  const { id, code } = JSON.parse(line);
  console.log(JSON.stringify({ id, value: await eval(code) }));
});
`;

/** Short thresholds, and no redline from the machine's own load. */
export const QUICK = {
  sampleSeconds: 0.1,
  graceSeconds: 0.4,
  poisonPill: { seconds: 1 },
  redline: { cpuSeconds: 3600, memoryPercent: 100, diskPercent: 100 },
};

/** Each of these ends by itself, so that a failed test leaves nothing behind. */
export const spin = (seconds = 40) => `while [ $SECONDS -lt ${seconds} ]; do :; done`;
export const until = (probe) => vi.waitUntil(probe, { timeout: 40_000, interval: 25 });
export const isRunning = (pid) => startOf(pid) !== undefined;

const linesOf = (file) => (fs.existsSync(file) ? fs.readFileSync(file, "utf8").split("\n").filter(Boolean) : []);

export function watchedInstall({ watchdog = {}, settings = {}, env = {} } = {}) {
  const app = temporaryFolder({
    "package.json": '{ "version": "2026.3.28" }',
    "openclaw.mjs": ENTRY,
    "dist/index.js": "",
    "node_modules/@lydell/node-pty/index.js": "",
    "node_modules/undici/index.js": "exports.fetch = () => {};",
    "state/llm-stream-guard.json": JSON.stringify({ ...settings, watchdog: { ...QUICK, ...watchdog } }),
  });
  const runtime = path.join(app, "llm_stream_guard");
  fs.cpSync(RUNTIME, runtime, { recursive: true });
  const [state, handler, calls] = ["state", "on error; $HOME.sh", "calls"].map((name) => path.join(app, name));
  fs.writeFileSync(handler, `#!/bin/sh\necho "[$#, $1]" >>'${calls}'\n`, { mode: 0o755 });
  const incidents = path.join(state, "workspace/memory/core/incidents");
  const baseEnv = {
    PATH: process.env.PATH,
    HOME: app,
    OPENCLAW_STATE_DIR: state,
    OPENCLAW_ERROR_HANDLER: handler,
    ...env,
  };
  const children = [];
  // Nothing may write to the folder while it is being removed.
  onTestFinished(async () => {
    fs.rmSync(runtime, { recursive: true, force: true });
    for (const child of children) child.stdin.end("") && child.kill("SIGKILL");
    await until(
      () => !execFileSync("ps", ["-Aww", "-o", "command="], { maxBuffer: 2 ** 26 }).includes(`.cjs ${state}`),
    );
  });

  function launch(args, more = {}) {
    const child = spawn(process.execPath, args, { cwd: app, env: { ...baseEnv, ...more } });
    children.push(child);
    child.stdin.on("error", () => {});
    const waiting = [];
    const send = (code) => child.stdin.write(`${JSON.stringify({ id: waiting.length - 1, code })}\n`);
    const run = (code) => new Promise((resolve) => waiting.push(resolve) && send(code));
    const exec = (command) => run(`exec(${JSON.stringify(command)})`);
    const handle = { pid: child.pid, child, stdout: "", stderr: "", ended: once(child, "close"), run, exec };
    child.stderr.on("data", (chunk) => (handle.stderr += chunk));
    createInterface(child.stdout).on("line", (line) => {
      if (!line.startsWith("{")) handle.stdout += `${line}\n`;
      else waiting[JSON.parse(line).id](JSON.parse(line).value);
    });
    return handle;
  }

  async function start(args = ["gateway"], more = {}) {
    const started = launch([path.join(app, "openclaw.mjs"), ...args], more);
    return Object.assign(started, { servingPid: await started.run("process.pid") });
  }

  return {
    app,
    state,
    runtime,
    handler,
    env: baseEnv,
    launch,
    start,
    watchdog: () => until(() => liveWatchdog(state)),
    events: (...kinds) =>
      linesOf(path.join(state, "llm-stream-guard/audit.jsonl"))
        .map((line) => JSON.parse(line))
        .filter(({ event }) => kinds.includes(event)),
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
