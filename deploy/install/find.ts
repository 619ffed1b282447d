import fs from "node:fs";
import path from "node:path";
import { tryParse } from "../../src/json.ts";
import { isInstall } from "../../src/openclaw/entry.ts";
import { printable } from "../../src/printable.ts";
import { isFile, readIfThere } from "../../src/system/files.ts";
import { Refusal } from "../refusal.ts";
import { pathsInWrapper } from "./wrapper.ts";

/** Where OpenClaw's Docker image has it. */
const DOCKER_APP = "/app";
const MAX_WRAPPER_DEPTH = 4;

export interface Install {
  app: string;
  version?: string;
}

export class NoInstall extends Refusal {}

function installAt(folder: string): Install | undefined {
  if (!isInstall(folder)) return undefined;
  const { version } = tryParse(readIfThere(path.join(folder, "package.json"))?.toString() ?? "") ?? {};
  return { app: fs.realpathSync(folder), version: typeof version === "string" ? printable(version) : undefined };
}

function installBehind(command: string, env: NodeJS.ProcessEnv, depth = 0): Install | undefined {
  if (!isFile(command) || depth > MAX_WRAPPER_DEPTH) return undefined;
  const file = fs.realpathSync(command);
  const folder = path.dirname(file);
  const direct = installAt(path.basename(folder) === "dist" ? path.dirname(folder) : folder);
  const targets = direct ? [] : pathsInWrapper(file, env);
  return direct ?? targets.map((target) => installBehind(target, env, depth + 1)).find(Boolean);
}

/** A place that the user names is the only one tried: guarding some other install would look like success. */
export function findInstall(appDir: string | undefined, env: NodeJS.ProcessEnv): Install {
  const named = appDir ?? (env.OPENCLAW_APP_DIR?.trim() || undefined);
  const tried: string[] = [];
  let install: Install | undefined;
  if (named !== undefined) {
    install = installAt(named);
    const source = appDir === undefined ? "OPENCLAW_APP_DIR" : "--app-dir";
    tried.push(`${source}: ${path.resolve(named)} has no openclaw.mjs`);
  } else {
    const folders = (env.PATH ?? "").split(path.delimiter).filter(Boolean);
    const command = folders.map((folder) => path.resolve(folder, "openclaw")).find(isFile);
    install = (command ? installBehind(command, env) : undefined) ?? installAt(DOCKER_APP);
    tried.push(
      "--app-dir and OPENCLAW_APP_DIR: not given",
      command ? `openclaw on PATH: ${command} leads to no openclaw.mjs` : "openclaw on PATH: there is none",
      `${DOCKER_APP}: has no openclaw.mjs`,
    );
  }
  if (install) return install;
  throw new NoInstall(
    `No OpenClaw install found. Tried:\n${tried.map((place) => `  ${printable(place)}`).join("\n")}`,
    'Name the folder that holds openclaw.mjs, for example: llm-stream-guard deploy --app-dir "$(npm root -g)/openclaw"',
  );
}
