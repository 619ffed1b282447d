import fs from "node:fs";
import path from "node:path";
import { isNewer } from "../src/version.ts";

/** Whether the OpenClaw at `app` is older than `version`. Throws if it has no package.json. */
export const isReleaseBefore = (app: string, version: string): boolean =>
  isNewer(version, JSON.parse(fs.readFileSync(path.join(app, "package.json"), "utf8")).version);
