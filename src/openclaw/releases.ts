// What differs between OpenClaw's releases.

import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import type { Json } from "../json.ts";
import { isNewer } from "../version.ts";

/** The newest release that the patches were tried on. What a later one lacks, it may have moved. */
export const LATEST_KNOWN = "2026.9.6";

/** The first release that does each of these. */
const FROM = {
  /** `openai/*` may run in the Codex app server. */
  codex: "2026.6.6",
  /** Code Mode and Tool Search may run programs without the config asking for them. */
  programsByDefault: "2026.6.7",
  /** The gateway talks to the Claude CLI in lines of JSON, and so can interrupt it. */
  claudeInput: "2026.6.6",
};

export const SUPERVISOR_HOLDER = "openclaw.processSupervisorHolder";

export const releaseHas = (version: string, feature: keyof typeof FROM): boolean => !isNewer(FROM[feature], version);

const manifestOf = (app: string): Json => JSON.parse(fs.readFileSync(path.join(app, "package.json"), "utf8"));

/** Throws if the install has no package.json. */
export const releaseAt = (app: string): string => manifestOf(app).version;

/** Whether a known release neither has a package nor asks for it. */
export function doesWithout(app: string, name: string): boolean {
  const { version, dependencies = {} } = manifestOf(app);
  if (name in dependencies || isNewer(version ?? "0", LATEST_KNOWN)) return false;
  const folders = createRequire(path.join(app, "package.json")).resolve.paths(name) ?? [];
  return !folders.some((folder) => fs.existsSync(path.join(folder, name)));
}

/** Commands then start in another process, and the gateway sees them only through its supervisor. */
export const hasBroker = (app: string): boolean => fs.existsSync(path.join(app, "dist", "process", "spawn-broker"));

export function hasSupervisor(app: string): boolean {
  const dist = path.join(app, "dist");
  const names = fs.readdirSync(dist).filter((name) => /^supervisor\b.*\.m?js$/.test(name));
  return names.some((name) => fs.readFileSync(path.join(dist, name), "latin1").includes(SUPERVISOR_HOLDER));
}

/** The symbol under which globalThis has the runner of the plugins' hooks. */
export const HOOK_RUNNER_HOLDER = "openclaw.plugins.hook-runner-global-state";
