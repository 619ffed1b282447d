// What the gateway asks of a plugin.

import { listOf } from "../json/json.ts";
import { readGatewayConfig } from "./config.ts";
import { PLUGIN_ID } from "./paths.ts";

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

/** A config that is broken reads as empty, and the gateway then goes on with the one that it had. */
export const isPluginWanted = (state: string): boolean =>
  Object.keys(readGatewayConfig(state, process.env)).length === 0 || !obstacleInConfig(state);

/** Whether the owner has switched the plugin off, as `openclaw plugins disable` does. */
export const isPluginDisabled = (state: string): boolean =>
  readGatewayConfig(state, process.env).plugins?.entries?.[PLUGIN_ID]?.enabled === false;

/** Any plugin at all then earns a finding in `openclaw security audit`. */
export const lacksAllowList = (state: string): boolean =>
  listOf(readGatewayConfig(state, process.env).plugins?.allow).length === 0;
