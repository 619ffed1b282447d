import fs from "node:fs";
import path from "node:path";
import { tryParse } from "../../src/json/json.ts";
import { CALLING_APP_VARIABLE, isInstall } from "../../src/openclaw/entry.ts";
import { unguardedGateways } from "../../src/openclaw/running.ts";
import { findService } from "../../src/openclaw/service.ts";
import { liveGatewayRecords } from "../../src/store/gateway-starts.ts";
import { isFile, readIfThere } from "../../src/system/files.ts";
import { orNothing } from "../../src/util/errors.ts";
import { printable } from "../../src/util/printable.ts";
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
  const targets = direct ? [] : (orNothing(() => pathsInWrapper(file, env)) ?? []);
  return direct ?? targets.map((target) => installBehind(target, env, depth + 1)).find(Boolean);
}

/** The gateway that the command is about. */
export interface TargetGateway {
  state: string;
  profile?: string;
}

/** A place to look for an install, and what is there. */
interface InstallCandidate {
  source: string;
  install?: Install;
  /** What to say if there is no install. */
  lack?: string;
}

/** The `openclaw` on PATH may not be the install that the gateway runs from. */
function gatewayCandidates({ state, profile }: TargetGateway, env: NodeJS.ProcessEnv): InstallCandidate[] {
  const guarded = liveGatewayRecords(state);
  const pids = guarded.map(({ pid }) => pid);
  const candidates: InstallCandidate[] = [...guarded, ...unguardedGateways(state, pids)].map(({ pid, app }) => ({
    source: `the running gateway (PID ${pid})`,
    install: app ? installAt(app) : undefined,
  }));
  const service = findService(state, env, profile);
  if (!service) return candidates;
  const install = service.words.map((word) => installBehind(path.resolve(service.folder, word), env)).find(Boolean);
  return [...candidates, { source: `the service ${service.file}`, install, lack: "leads to no openclaw.mjs" }];
}

function commandCandidates(env: NodeJS.ProcessEnv): InstallCandidate[] {
  const folders = (env.PATH ?? "").split(path.delimiter).filter(Boolean);
  const command = folders.map((folder) => path.resolve(folder, "openclaw")).find(isFile);
  const caller = env[CALLING_APP_VARIABLE];
  return [
    ...(caller ? [{ source: "this openclaw command", install: installAt(caller) }] : []),
    {
      source: "openclaw on PATH",
      install: command ? installBehind(command, env) : undefined,
      lack: command ? `${command} leads to no openclaw.mjs` : "there is none",
    },
  ];
}

/** A place that the user names is the only one tried: guarding some other install would look like success. */
function candidatesFor(appDir: string | undefined, env: NodeJS.ProcessEnv, target?: TargetGateway): InstallCandidate[] {
  const named = appDir ?? (env.OPENCLAW_APP_DIR?.trim() || undefined);
  if (named !== undefined) {
    const source = appDir === undefined ? "OPENCLAW_APP_DIR" : "--app-dir";
    return [{ source, install: installAt(named), lack: `${path.resolve(named)} has no openclaw.mjs` }];
  }
  const candidates = [
    { source: "--app-dir and OPENCLAW_APP_DIR", lack: "not given" },
    ...(target ? gatewayCandidates(target, env) : []),
    ...commandCandidates(env),
  ];
  if (candidates.some(({ install }: InstallCandidate) => install)) return candidates;
  return [...candidates, { source: DOCKER_APP, install: installAt(DOCKER_APP), lack: "has no openclaw.mjs" }];
}

export interface FoundInstall extends Install {
  /** What led to it, as in "openclaw on PATH". */
  source: string;
}

/** The install that serves the gateway, and then any other that its service or its owner's commands run. */
export function findInstalls(
  appDir: string | undefined,
  env: NodeJS.ProcessEnv,
  target?: TargetGateway,
): [FoundInstall, ...FoundInstall[]] {
  const candidates = candidatesFor(appDir, env, target);
  const [first, ...others] = candidates
    .flatMap(({ install, source }) => (install ? [{ ...install, source }] : []))
    .filter(({ app }, i, all) => all.findIndex((other) => other.app === app) === i);
  if (first) return [first, ...others];
  const tried = candidates.flatMap(({ source, lack }) => (lack ? [`  ${printable(`${source}: ${lack}`)}`] : []));
  throw new NoInstall(
    `No OpenClaw install found. Tried:\n${tried.join("\n")}`,
    'Name the folder that holds openclaw.mjs, for example: llm-stream-guard deploy --app-dir "$(npm root -g)/openclaw"',
  );
}

/** Says which of several installs was taken, and why. */
export const remarksOnOthers = ([taken, ...others]: FoundInstall[]): string[] =>
  others.map(({ app, source }) => `This is the install of ${taken?.source}. That of ${source} is another: ${app}`);
