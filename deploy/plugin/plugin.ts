import fs from "node:fs";
import { PLUGIN_ID, pluginFolder } from "../../src/store/deployed.ts";
import { VERSION } from "../../src/version.ts";
import { type Bundle, copying, runtimeBundle } from "../bundle.ts";
import { type Change, removal } from "../change.ts";
import { planEntry, planEntryRemoval } from "./config.ts";

const json = (value: object): Buffer => Buffer.from(`${JSON.stringify(value, null, 2)}\n`);

/** The manifests come last, so that the gateway never finds a plugin without its code. */
export const pluginBundle = (): Bundle =>
  runtimeBundle()
    .set(
      "openclaw.plugin.json",
      json({
        id: PLUGIN_ID,
        name: "LLM Stream Guard",
        description: "Cuts looping streams, caps floods of tool output and stops runaway commands.",
        version: VERSION,
        activation: { onStartup: true },
        configSchema: { type: "object", additionalProperties: false, properties: {} },
      }),
    )
    .set(
      "package.json",
      json({ name: PLUGIN_ID, version: VERSION, private: true, openclaw: { extensions: ["./plugin.cjs"] } }),
    );

export const hasPlugin = (state: string): boolean => fs.existsSync(pluginFolder(state));

export const planPluginFiles = (state: string): Change[] => copying("the plugin", pluginFolder(state), pluginBundle());

export const planPlugin = (state: string): Change[] => [...planPluginFiles(state), ...planEntry(state)];

export const planPluginRemoval = (state: string): Change[] => [
  ...planEntryRemoval(state, hasPlugin(state)),
  ...removal(pluginFolder(state), "the plugin", true),
];
