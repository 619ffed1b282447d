// What differs between OpenClaw's releases.

import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import type { Json } from "../json/json.ts";
import { namesIn } from "../system/files.ts";
import { orNothing } from "../util/errors.ts";
import { isNewer } from "../util/version.ts";

/** The newest release that the patches were tried on. What a later one lacks, it may have moved. */
export const LATEST_KNOWN = "2026.9.6";

export const SUPERVISOR_HOLDER = "openclaw.processSupervisorHolder";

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

/** Whether a folder of the build has a script that is named for `topic`, and that holds `text`. */
function hasChunk(folder: string, topic: string, text?: string): boolean {
  const isNamed = new RegExp(`^${topic}\\b.*\\.m?js$`);
  return namesIn(folder).some(
    (name) => isNamed.test(name) && (!text || fs.readFileSync(path.join(folder, name), "latin1").includes(text)),
  );
}

export const hasSupervisor = (app: string): boolean =>
  hasChunk(path.join(app, "dist"), "supervisor", SUPERVISOR_HOLDER);

/** What shows each of these in a release's dist/. */
const SIGNS = {
  /** `openai/*` runs in the Codex app server, unless the config says otherwise. */
  codex: (dist) => hasChunk(dist, "codex-runtime-plugin-install"),
  /** Code Mode and Tool Search, whose programs read a command's output themselves. */
  programs: (dist) => hasChunk(path.join(dist, "agents"), "code-mode"),
  /** The gateway talks to the Claude CLI in lines of JSON, and so can interrupt it. */
  claudeInput: (dist) => hasChunk(dist, "cli-backend", "claude-stdio"),
  /** The code of a run can find the run's record, which says whose it is and whether it is a heartbeat. */
  runContext: (dist) => hasChunk(dist, "agent-events", "routingByRun"),
  /** A plugin can add a tab to the Control UI. */
  pluginTabs: (dist) => hasChunk(dist, "control-ui-plugin-tabs"),
} satisfies Record<string, (dist: string) => boolean>;

export type Feature = keyof typeof SIGNS;

/** LATEST_KNOWN has them all, and a later release that shows no sign of one has more likely renamed it than dropped it. */
export const releaseHas = (app: string, feature: Feature): boolean =>
  !isNewer(LATEST_KNOWN, orNothing(() => releaseAt(app)) ?? LATEST_KNOWN) || SIGNS[feature](path.join(app, "dist"));

/** The symbol under which globalThis has the runner of the plugins' hooks. */
export const HOOK_RUNNER_HOLDER = "openclaw.plugins.hook-runner-global-state";
