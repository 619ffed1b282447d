import fs from "node:fs";
import { pluginFolder } from "../../src/openclaw/paths.ts";
import { PLUGIN_MANIFESTS } from "../../src/openclaw/plugin.ts";
import { type Bundle, copying, runtimeBundle } from "../bundle.ts";
import { type Change, removal } from "../change.ts";
import { planEntry, planEntryRemoval } from "./config.ts";

const manifests = Object.entries(PLUGIN_MANIFESTS).map(
  ([name, value]) => [name, Buffer.from(`${JSON.stringify(value, null, 2)}\n`)] as const,
);

/** The manifests come last, so that the gateway never finds a plugin without its code. */
export const pluginBundle = (): Bundle => new Map([...runtimeBundle(), ...manifests]);

export const hasPlugin = (state: string): boolean => fs.existsSync(pluginFolder(state));

export const planPluginFiles = (state: string): Change[] => copying("the plugin", pluginFolder(state), pluginBundle());

export const planPlugin = (state: string): Change[] => [...planPluginFiles(state), ...planEntry(state)];

export const planPluginRemoval = (state: string): Change[] => [
  ...planEntryRemoval(state, hasPlugin(state)),
  ...removal(pluginFolder(state), "the plugin", true),
];
