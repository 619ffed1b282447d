// The stand-in OpenClaw install and its owner's home, for the real command and the built runtime to work on.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { onTestFinished } from "vitest";
import { withBlock } from "../../deploy/install/block.ts";
import { temporaryFolder, writeFiles } from "./folders.ts";

export const PACKAGE = path.resolve(import.meta.dirname, "../..");
export const CLI = path.join(PACKAGE, "dist/cli.js");

export const STOCK = {
  "openclaw.mjs": '#!/usr/bin/env node\n// The launcher.\nimport { run } from "./dist/main.js";\n\nawait run();\n',
  "dist/index.js": '#!/usr/bin/env node\nimport { run } from "./main.js";\nawait run();\nexport { run };\n',
};

/** Every file and folder below `folder`, with its mode and content. */
export const snapshot = (folder) =>
  Object.fromEntries(
    fs.readdirSync(folder, { recursive: true }).map((name) => {
      const stats = fs.lstatSync(path.join(folder, name));
      return [name, [stats.mode, stats.isFile() && fs.readFileSync(path.join(folder, name), "latin1")]];
    }),
  );

export const linesOf = (file) => (fs.existsSync(file) ? fs.readFileSync(file, "utf8").split("\n").filter(Boolean) : []);

/** A process of the install that evaluates what `run` sends it. */
function takingOrders(child) {
  const waiting = [];
  const send = (code) => child.stdin.write(`${JSON.stringify({ id: waiting.length - 1, code })}\n`);
  const run = (code) => new Promise((resolve) => waiting.push(resolve) && send(code));
  const exec = (command) => run(`exec(${JSON.stringify(command)})`);
  const handle = { pid: child.pid, child, stdout: "", stderr: "", ended: once(child, "close"), run, exec };
  child.stdin.on("error", () => {});
  child.stderr.on("data", (chunk) => (handle.stderr += chunk));
  createInterface(child.stdout).on("line", (line) => {
    if (!line.startsWith("{")) handle.stdout += `${line}\n`;
    else waiting[JSON.parse(line).id](JSON.parse(line).value);
  });
  return handle;
}

/** `files` go into the install, and `stateFiles` into the state folder. `isGuarded` stands for a deploy. */
export function newInstall({ files = {}, stateFiles = {}, release = "2026.3.28", isGuarded = false, cli = CLI } = {}) {
  const root = temporaryFolder();
  const [app, home] = ["my apps/open claw", "home"].map((name) => path.join(root, name));
  const [state, runtime] = [path.join(home, ".openclaw"), path.join(app, "llm_stream_guard")];
  fs.mkdirSync(state, { recursive: true });
  writeFiles(state, stateFiles);
  writeFiles(app, {
    "package.json": JSON.stringify({ name: "openclaw", version: release, type: "module" }),
    "dist/main.js": fs.readFileSync(path.join(import.meta.dirname, "install-main.mjs")),
    "node_modules/@lydell/node-pty/index.js": "",
    "node_modules/undici/index.js": "exports.fetch = () => {};",
    ...STOCK,
    ...files,
  });
  fs.chmodSync(path.join(app, "openclaw.mjs"), 0o755);
  if (isGuarded) {
    fs.cpSync(path.join(PACKAGE, "dist/runtime"), runtime, { recursive: true });
    for (const [name, text] of Object.entries(STOCK)) writeFiles(app, { [name]: withBlock(text, name) });
  }
  const baseEnv = { PATH: "/usr/bin:/bin", HOME: home, OPENCLAW_APP_DIR: app };
  const node = (args, { env, ...options } = {}) =>
    execa(process.execPath, args, {
      env: { ...baseEnv, ...env },
      extendEnv: false,
      reject: false,
      all: true,
      ...options,
    });
  const guard = (args, options) => node([cli, ...args], options);

  const children = [];
  // Nothing may write to the folder while it is being removed. A watchdog ends when its bundle has gone.
  onTestFinished(async () => {
    if (children.length === 0) return;
    for (const folder of [runtime, path.join(state, "extensions")]) fs.rmSync(folder, { recursive: true, force: true });
    for (const child of children) child.stdin.end("") && child.kill("SIGKILL");
    while (execFileSync("ps", ["-Aww", "-o", "command="], { maxBuffer: 2 ** 26 }).includes(`.cjs ${state}`)) {
      await sleep(25);
    }
  });

  function launch(args, env = {}, wrapper = []) {
    const [program, ...words] = [...wrapper, process.execPath, ...args];
    children.push(spawn(program, words, { cwd: app, env: { ...baseEnv, ORDERS: "1", ...env } }));
    return takingOrders(children.at(-1));
  }

  return {
    root,
    app,
    home,
    state,
    runtime,
    env: baseEnv,
    node,
    guard,
    launch,
    read: (name) => fs.readFileSync(path.resolve(app, name), "utf8"),
    run: (entry, options) => node([path.join(app, entry)], options),
    status: async (options) => JSON.parse((await guard(["status", "--json"], options)).stdout),
    async start(args = ["gateway"], env = {}, wrapper = []) {
      const started = launch([path.join(app, "openclaw.mjs"), ...args], env, wrapper);
      return Object.assign(started, { servingPid: await started.run("process.pid") });
    },
    /** The audit log's entries: all, or those of some kinds. */
    events: (...kinds) =>
      linesOf(path.join(state, "llm-stream-guard/audit.jsonl"))
        .map((line) => JSON.parse(line))
        .filter(({ event }) => kinds.length === 0 || kinds.includes(event)),
  };
}
