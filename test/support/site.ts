// A stand-in OpenClaw install and its owner's home, for the real command to work on.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { execa } from "execa";
import { onTestFinished } from "vitest";
import { temporaryFolder, writeFiles } from "./folders.ts";

export const CLI = path.resolve(import.meta.dirname, "../../dist/cli.js");

export const STOCK = {
  "openclaw.mjs": '#!/usr/bin/env node\n// The launcher.\nimport { run } from "./dist/main.js";\n\nawait run();\n',
  "dist/index.js": '#!/usr/bin/env node\nimport { run } from "./main.js";\nawait run();\nexport { run };\n',
};

/** Takes hold of fetch as it is imported, as the gateway's modules may. A gateway stays until its stdin ends. */
const MAIN = `const held = globalThis.fetch;
export async function run() {
  if (process.env.SCRIPT) await eval("(async () => {" + process.env.SCRIPT + "})()");
  const host = globalThis[Symbol.for("llm-stream-guard.host")];
  console.log(host ? (held === fetch ? "guarded" : "guarded late") : "stock");
  if (process.argv.includes("gateway")) process.stdin.resume();
}
`;

/** Every file and folder below `folder`, with its mode and content. */
export const snapshot = (folder) =>
  Object.fromEntries(
    fs.readdirSync(folder, { recursive: true }).map((name) => {
      const stats = fs.lstatSync(path.join(folder, name));
      return [name, [stats.mode, stats.isFile() && fs.readFileSync(path.join(folder, name), "latin1")]];
    }),
  );

/** `files` go into the install, and `stateFiles` into the state folder. */
export function newSite({ files = {}, stateFiles = {}, release = "2026.3.28" } = {}) {
  const root = temporaryFolder();
  const [app, home] = ["my apps/open claw", "home"].map((name) => path.join(root, name));
  const state = path.join(home, ".openclaw");
  fs.mkdirSync(state, { recursive: true });
  writeFiles(state, stateFiles);
  writeFiles(app, {
    "package.json": JSON.stringify({ name: "openclaw", version: release, type: "module" }),
    "dist/main.js": MAIN,
    "node_modules/undici/index.js": "exports.fetch = () => {};",
    ...STOCK,
    ...files,
  });
  fs.chmodSync(path.join(app, "openclaw.mjs"), 0o755);
  const baseEnv = { PATH: "/usr/bin:/bin", HOME: home, OPENCLAW_APP_DIR: app };
  const node = (args, { env, ...options } = {}) =>
    execa(process.execPath, args, {
      env: { ...baseEnv, ...env },
      extendEnv: false,
      reject: false,
      all: true,
      ...options,
    });
  const guard = (args, options) => node([CLI, ...args], options);

  return {
    root,
    app,
    home,
    state,
    node,
    guard,
    read: (name) => fs.readFileSync(path.resolve(app, name), "utf8"),
    run: (entry, options) => node([path.join(app, entry)], options),
    status: async (options) => JSON.parse((await guard(["status", "--json"], options)).stdout),
    async startGateway(env = {}) {
      const child = spawn(process.execPath, [path.join(app, "dist/index.js"), "gateway"], {
        env: { ...baseEnv, ...env },
      });
      const closed = once(child, "close");
      onTestFinished(async () => {
        child.stdin.end();
        await closed;
      });
      await once(child.stdout, "data");
      return child;
    },
  };
}
