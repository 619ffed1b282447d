import fs from "node:fs";
import { pluginFolder } from "../../src/openclaw/paths.ts";
import { findPlugin, type PluginPlace } from "../../src/openclaw/plugin-place.ts";
import { type Bundle, bundleOf, copying, packagePath } from "../bundle.ts";
import { type Change, removal } from "../change.ts";
import { planEntry, planEntryRemoval } from "./config.ts";

export const AUDIT_FINDING =
  "With a plugin and no plugins.allow, `openclaw security audit` warns, or reports a CRITICAL if a chat channel is on.";
export const AUDIT_REMEDY =
  'In openclaw.json, set plugins.allow to ["llm-stream-guard", ...] with every other plugin that you use (openclaw plugins list --enabled).';

/** The manifests come last, so that the gateway never finds a plugin without its code. */
const FILES = ["dist/cli.js", "SKILL.md", "openclaw.plugin.json", "package.json"];

/** The package as `openclaw plugins install` would unpack it, less the library and the manual. */
export const pluginBundle = (): Bundle =>
  new Map([
    ...["dist/runtime", "skill"].flatMap((folder) => [...bundleOf(packagePath(folder), folder)]),
    ...FILES.map((name) => [name, fs.readFileSync(packagePath(name))] as const),
  ]);

export const hasPlugin = (state: string): boolean => fs.existsSync(findPlugin(state).folder);

/** If OpenClaw has the plugin from a link or from npm, a copy in extensions/ would never be loaded. */
export const planPluginFiles = (state: string): Change[] =>
  findPlugin(state).kind === "extensions" ? copying("the plugin", pluginFolder(state), pluginBundle()) : [];

/** How the owner brings the plugin to this version. */
export const pluginRefresh = ({ kind }: PluginPlace, openclaw: string): string =>
  ({
    extensions: "Run: llm-stream-guard deploy --plugin",
    link: "It is linked from plugins.load.paths, so update and build that folder.",
    npm: `With this version's tarball, run: ${openclaw} plugins install --force npm-pack:TARBALL`,
  })[kind];

export const planPlugin = (state: string): Change[] => [...planPluginFiles(state), ...planEntry(state)];

export const planPluginRemoval = (state: string): Change[] => [
  ...planEntryRemoval(state, hasPlugin(state) && findPlugin(state).kind === "extensions"),
  ...removal(pluginFolder(state), "the plugin", true),
];
