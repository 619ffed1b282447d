import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import type { Json } from "../json.ts";
import { isNewer } from "../version.ts";

/** The newest release that the patches were tried on. What a later one lacks, it may have moved. */
const LATEST_KNOWN = "2026.9.6";

const manifestOf = (app: string): Json => JSON.parse(fs.readFileSync(path.join(app, "package.json"), "utf8"));

/** Whether the OpenClaw at `app` is older than `version`. Throws if it has no package.json. */
export const isReleaseBefore = (app: string, version: string): boolean => isNewer(version, manifestOf(app).version);

/** Whether a known release neither has a package nor asks for it. */
export function doesWithout(app: string, name: string): boolean {
  const { version, dependencies = {} } = manifestOf(app);
  if (name in dependencies || isNewer(version ?? "0", LATEST_KNOWN)) return false;
  const folders = createRequire(path.join(app, "package.json")).resolve.paths(name) ?? [];
  return !folders.some((folder) => fs.existsSync(path.join(folder, name)));
}
