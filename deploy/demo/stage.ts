// A tiny stand-in for OpenClaw in a temporary folder: two entry points that run whatever a scene gives them.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { execa } from "execa";
import type { Json } from "../../src/json/json.ts";
import { packagePath } from "../bundle.ts";

const APP_FILES = {
  "package.json": '{ "name": "stand-in", "version": "0.0.0", "type": "module" }\n',
  "openclaw.mjs": '#!/usr/bin/env node\nawait import("./dist/main.js");\n',
  "dist/index.js": '#!/usr/bin/env node\nawait import("./main.js");\n',
  "dist/main.js": `const { default: play } = await import(process.env.DEMO_SCRIPT);
console.log(JSON.stringify(await play(JSON.parse(process.env.DEMO_INPUT))));
`,
};

export interface Stage {
  app: string;
  state: string;
  /** Runs the default export of a module's source inside the app, and returns its result. */
  run(source: string, input: Json, options?: { asGateway?: boolean }): Promise<Json>;
  /** Runs the real command against the stand-in. */
  guard(...args: string[]): Promise<unknown>;
  entryBytes(): string;
  remove(): void;
}

/** A label and what was measured. */
export type Figure = [string, string];

/** Played twice: before the deploy, and after it. */
export interface Scene {
  title: string;
  /** Its part of the settings file. */
  settings?: Json;
  /** `shown` is a line that the guard added for the user or the model. */
  play(stage: Stage): Promise<{ rows: Figure[]; shown?: string }>;
}

export function buildStage(): Stage {
  const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "demo-")));
  const [app, state] = [path.join(home, "app"), path.join(home, ".openclaw")];
  for (const folder of [path.join(app, "dist"), state]) fs.mkdirSync(folder, { recursive: true });
  for (const [name, text] of Object.entries(APP_FILES)) fs.writeFileSync(path.join(app, name), text);
  // Nothing of the user's own environment may lead to their real gateway.
  const own = { PATH: process.env.PATH, HOME: home };
  const node = (args: string[], env = {}) =>
    execa(process.execPath, args, { env: { ...own, ...env }, extendEnv: false, cwd: home, timeout: 60_000 });
  const bytesOf = (name: string): string => fs.readFileSync(path.join(app, name), "latin1");
  return {
    app,
    state,
    async run(source, input, { asGateway } = {}) {
      const env = {
        DEMO_SCRIPT: `data:text/javascript,${encodeURIComponent(source)}`,
        DEMO_INPUT: JSON.stringify(input),
      };
      return JSON.parse((await node([path.join(app, "openclaw.mjs"), asGateway ? "gateway" : "agent"], env)).stdout);
    },
    guard: (...args) => node([packagePath("dist", "cli.js"), ...args, "--app-dir", app]),
    entryBytes: () => JSON.stringify([fs.readdirSync(app), Object.keys(APP_FILES).map(bytesOf)]),
    remove: () => fs.rmSync(home, { recursive: true, force: true }),
  };
}
