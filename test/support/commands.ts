import fs from "node:fs";
import path from "node:path";
import { newInstall } from "./install.ts";

/** Runs `script` as a guarded gateway, until it has called `done`. */
export async function inGateway(script, { settings = {}, stateFiles, env, ...options } = {}) {
  const own = { "llm-stream-guard.json": JSON.stringify({ watchdog: { mode: "off" }, ...settings }), ...stateFiles };
  const { app, state, node, events } = newInstall({ ...options, stateFiles: own, isGuarded: true });
  const args = [path.join(app, "openclaw.mjs"), "gateway"];
  const { stdout, stderr } = await node(args, { env: { SCRIPT: script, ...env }, reject: true });
  return { seen: JSON.parse(stdout), stderr, state, events: events() };
}

export const seq = (from, to) => Array.from({ length: to - from + 1 }, (_, index) => `${from + index}\n`).join("");

/** The content of the file that a notice names. */
export const fullLog = (text) => fs.readFileSync(text.match(/full at (.+?)\] \.\.\./)[1], "utf8");
