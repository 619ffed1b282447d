// The demo's stand-in for OpenClaw, with the guard deployed into it by the real command, run as a gateway.
import { execFileSync, spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { buildStage } from "../../deploy/demo/stage.ts";
import { runtimeFolder } from "../../deploy/install/inject.ts";
import { auditFiles } from "../../src/events/audit.ts";
import { tryParse } from "../../src/json/json.ts";
import { settingsFile } from "../../src/store/settings.ts";
import { writeFiles } from "../support/folders.ts";
import { eventually } from "./checks.ts";

/** No order takes a tenth of this, unless something hangs. */
const PATIENCE_MS = 60_000;
/** No redline from the machine's own load. */
export const CALM = { cpuSeconds: 3600, memoryPercent: 100, diskPercent: 100 };

const AGENT = `exports.Agent = class {
  constructor(streamFn) { this.streamFn = streamFn; }
  async prompt() { return this.streamFn({ id: "m", api: "bedrock-converse-stream" }, { messages: [] }, {}); }
};`;

export function processes() {
  const table = execFileSync("ps", ["-Aww", "-o", "pid=,ppid=,state=,command="], { maxBuffer: 2 ** 26 });
  return [...String(table).matchAll(/^ *(\d+) +(\d+) +(\S+) +(.*)$/gm)].map(([, pid, ppid, state, command]) => ({
    pid: Number(pid),
    ppid: Number(ppid),
    isZombie: state.startsWith("Z"),
    command,
  }));
}

async function startGateway({ home, app }, { wrapper = [], ...options } = {}) {
  const [file, ...args] = [...wrapper, process.execPath, "--expose-gc", path.join(app, "openclaw.mjs"), "gateway"];
  const script = pathToFileURL(path.join(app, "agent.mjs")).href;
  const child = spawn(file, args, {
    cwd: home,
    env: { PATH: process.env.PATH, HOME: home, DEMO_SCRIPT: script, DEMO_INPUT: "null" },
    stdio: ["ignore", "pipe", "pipe", "ipc"],
    serialization: "advanced",
    ...options,
  });
  const waiting = new Map();
  const gateway = { pid: child.pid, stdout: "", stderr: "", end: undefined, kill: () => child.kill("SIGKILL") };
  const death = () => ({ error: `the gateway died (${gateway.end}): ${JSON.stringify(gateway.stderr.slice(-250))}` });
  let orders = 0;
  for (const name of ["stdout", "stderr"]) child[name].on("data", (chunk) => (gateway[name] += chunk));
  child.on("message", ({ id, result }) => waiting.get(id)?.(result));
  child.on("close", (code, signal) => {
    gateway.end = signal ?? code;
    for (const answer of waiting.values()) answer(death());
  });

  /** An order that fails or hangs is answered with an `error`. */
  const answerTo = (id) =>
    new Promise((resolve) => {
      const timer = setTimeout(() => waiting.get(id)({ error: "it hung" }), PATIENCE_MS);
      waiting.set(id, (result) => {
        clearTimeout(timer);
        waiting.delete(id);
        resolve({ output: "", received: Buffer.alloc(0), ...result });
      });
    });

  gateway.order = (order, input) => {
    const id = ++orders;
    child.send({ id, order, input }, (error) => error && waiting.get(id)?.(death()));
    return answerTo(id);
  };

  /** Lets it run out of work, which it can only if the guard holds nothing open. Returns what is wrong with its end. */
  gateway.stop = async () => {
    child.send({ order: "stop" }, () => {});
    await eventually(() => gateway.end !== undefined);
    const foreign = gateway.stderr.split("\n").filter((line) => line && !line.startsWith("[LLM Stream Guard] "));
    return [
      gateway.end !== 0 && `the gateway ${gateway.end === undefined ? "did not end" : `ended with ${gateway.end}`}`,
      gateway.stdout !== '"done"\n' && `its stdout was ${JSON.stringify(gateway.stdout)}`,
      foreign.length > 0 && `its stderr had ${JSON.stringify(foreign.join("\n"))}`,
    ];
  };

  await answerTo(0);
  return gateway;
}

export async function deployStandIn(settings = {}) {
  const { app, state, guard, remove } = buildStage();
  const home = path.dirname(app);
  const runtime = runtimeFolder(app);
  const gateways = [];

  function clear() {
    for (const gateway of gateways) gateway.kill();
    // A watchdog ends when its bundle has gone.
    fs.rmSync(runtime, { recursive: true, force: true });
    remove();
  }
  process.once("exit", clear);

  fs.copyFileSync(path.join(import.meta.dirname, "agent.mjs"), path.join(app, "agent.mjs"));
  for (const name of ["routes.mjs", "harness.mjs"])
    fs.copyFileSync(path.join(import.meta.dirname, "../support", name), path.join(app, name));
  writeFiles(app, { "dist/plugin-sdk/agent-core.js": AGENT, "dist/plugin-sdk/package.json": '{ "type": "commonjs" }' });
  fs.mkdirSync(path.join(app, "node_modules"));
  fs.symlinkSync(path.resolve(import.meta.dirname, "../../node_modules/undici"), path.join(app, "node_modules/undici"));
  await guard("deploy");
  fs.writeFileSync(settingsFile(state), JSON.stringify(settings));
  const watchdogs = () => processes().filter(({ command }) => command.includes(`watchdog.cjs ${state}`));

  return {
    home,
    state,
    runtime,
    watchdogs,
    async start(options) {
      gateways.push(await startGateway({ home, app }, options));
      return gateways.at(-1);
    },
    events: (kind) =>
      auditFiles(state)
        .flatMap((file) => (fs.existsSync(file) ? fs.readFileSync(file, "utf8").split("\n").map(tryParse) : []))
        .filter((entry) => entry?.event === kind),
    /** Returns a flaw if a watchdog outlives its gateway's clean stop. */
    async remove() {
      const hasEnded = await eventually(() => watchdogs().length === 0, 10);
      process.off("exit", clear);
      clear();
      return !hasEnded && "the watchdog outlived its gateway";
    },
  };
}
