// What the gateway asks of a plugin.

import { listOf } from "../json.ts";
import { VERSION } from "../version.ts";
import { readGatewayConfig } from "./config.ts";
import { PLUGIN_ID } from "./paths.ts";

export const PLUGIN_MANIFESTS = {
  "openclaw.plugin.json": {
    id: PLUGIN_ID,
    name: "LLM Stream Guard",
    description: "Cuts looping streams, caps floods of tool output and stops runaway commands.",
    version: VERSION,
    activation: { onStartup: true },
    configSchema: { type: "object", additionalProperties: false, properties: {} },
  },
  "package.json": { name: PLUGIN_ID, version: VERSION, private: true, openclaw: { extensions: ["./plugin.cjs"] } },
};

/** Why the gateway won't start the plugin, if it won't. */
export function obstacleInConfig(state: string): string | undefined {
  const { plugins } = readGatewayConfig(state, process.env);
  const allow = listOf(plugins?.allow);
  if (plugins?.enabled === false) return "plugins.enabled is false";
  if (listOf(plugins?.deny).includes(PLUGIN_ID)) return "plugins.deny names it";
  if (allow.length > 0 && !allow.includes(PLUGIN_ID)) return "plugins.allow doesn't name it";
  return plugins?.entries?.[PLUGIN_ID]?.enabled === true
    ? undefined
    : `plugins.entries["${PLUGIN_ID}"].enabled is not true`;
}
