import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { temporaryFolder } from "./folders.ts";

const RUNTIME = new URL("../../dist/runtime", import.meta.url).pathname;

/** What a script may use: `guard` is the host, `run(command, options)` spawns as `exec` does, `done(value)` answers. */
const PRELUDE = `
require("./llm_stream_guard/preload.cjs");
const guard = globalThis[Symbol.for("llm-stream-guard.host")];
const done = (value) => console.log(JSON.stringify(value));
const agentEnv = { ...process.env, OPENCLAW_SHELL: "exec" };
const run = (command, options) => new Promise((resolve) => {
  const child = require("node:child_process").spawn("sh", ["-c", command], { env: agentEnv, ...options });
  const seen = { stdout: "", stderr: "" };
  for (const name in seen) child[name]?.on("data", (chunk) => { seen[name] += chunk; });
  child.on("close", (code) => resolve({ ...seen, code }));
});
`;

/** Runs `script` as the gateway of a stand-in install that has the built runtime in it. */
export async function inGateway(script, { release = "2026.3.28", settings = {}, files = {}, env = {} } = {}) {
  const app = temporaryFolder({
    "package.json": JSON.stringify({ version: release }),
    "gateway.cjs": `${PRELUDE}(async () => { ${script} })();`,
    "state/llm-stream-guard.json": JSON.stringify({ watchdog: { mode: "off" }, ...settings }),
    "dist/index.js": "",
    "node_modules/@lydell/node-pty/index.js": "",
    "node_modules/undici/index.js": "exports.fetch = () => {};",
    ...files,
  });
  fs.cpSync(RUNTIME, path.join(app, "llm_stream_guard"), { recursive: true });
  const state = path.join(app, "state");
  const { stdout, stderr } = await promisify(execFile)(process.execPath, [path.join(app, "gateway.cjs"), "gateway"], {
    env: { PATH: process.env.PATH, HOME: app, OPENCLAW_STATE_DIR: state, ...env },
    maxBuffer: 2 ** 26,
  });
  const audit = path.join(state, "llm-stream-guard", "audit.jsonl");
  const lines = fs.existsSync(audit) ? fs.readFileSync(audit, "utf8").trim().split("\n") : [];
  return { seen: JSON.parse(stdout), stderr, state, events: lines.map((line) => JSON.parse(line)) };
}

export const seq = (from, to) => Array.from({ length: to - from + 1 }, (_, index) => `${from + index}\n`).join("");

/** The content of the file that a notice names. */
export const fullLog = (text) => fs.readFileSync(text.match(/full at (.+?)\] \.\.\./)[1], "utf8");
