// Where the gateway finds the plugin. `openclaw plugins install` has a place for each kind of source.
import fs from "node:fs";
import path from "node:path";
import { listOf } from "../json/json.ts";
import { namesIn } from "../system/files.ts";
import { orNothing } from "../util/errors.ts";
import { readGatewayConfig } from "./config.ts";
import { PLUGIN_ID, pluginFolder, userPath } from "./paths.ts";

export interface PluginPlace {
  folder: string;
  /** Only `extensions` is the guard's to write to. A link is the owner's folder, and OpenClaw checks what npm put in. */
  kind: "extensions" | "link" | "npm";
}

/** In an npm project that a later install has replaced, and that stays for a gateway that may still use it. */
const RETIRED = ".openclaw-retained-npm-installs";

const holdsPlugin = (folder: string): boolean =>
  orNothing(() => JSON.parse(fs.readFileSync(path.join(folder, "openclaw.plugin.json"), "utf8")).id) === PLUGIN_ID;

const inside = (folder: string): string[] =>
  (orNothing(() => namesIn(folder)) ?? []).map((name) => path.join(folder, name));

/** A load path names a plugin, or a folder of plugins. */
const linked = (state: string): string[] =>
  listOf(readGatewayConfig(state, process.env).plugins?.load?.paths)
    .map((entry) => userPath(String(entry), process.env))
    .flatMap((folder) => [folder, ...inside(folder)])
    .filter((folder) => folder !== pluginFolder(state));

/** Earlier releases have one project for all plugins. */
const fromNpm = (state: string): string[] =>
  [...inside(path.join(state, "npm", "projects")), path.join(state, "npm")]
    .filter((project) => inside(path.join(project, RETIRED)).length === 0)
    .map((project) => path.join(project, "node_modules", PLUGIN_ID));

/** In the gateway's order of precedence. With no plugin, it is the place that `deploy` would give one. */
export function findPlugin(state: string): PluginPlace {
  const places: PluginPlace[] = [
    ...linked(state).map((folder) => ({ folder, kind: "link" as const })),
    ...fromNpm(state).map((folder) => ({ folder, kind: "npm" as const })),
  ];
  return places.find(({ folder }) => holdsPlugin(folder)) ?? { folder: pluginFolder(state), kind: "extensions" };
}
