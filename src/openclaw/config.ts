// The gateway's own openclaw.json, read only for the few facts that the guard needs.
import fs from "node:fs";
import path from "node:path";
import JSON5 from "json5";
import { isObject, type Json, listOf } from "../json.ts";
import { userPath } from "./paths.ts";
import { releaseAt, releaseHas } from "./releases.ts";

/** The gateway's own limit. */
const MAX_INCLUDE_DEPTH = 10;

export const gatewayConfigFile = (state: string, env: NodeJS.ProcessEnv): string =>
  env.OPENCLAW_CONFIG_PATH?.trim() ? userPath(env.OPENCLAW_CONFIG_PATH, env) : path.join(state, "openclaw.json");

function merge(base: Json, over: Json): Json {
  if (Array.isArray(base) && Array.isArray(over)) return [...base, ...over];
  if (!isObject(base) || !isObject(over)) return over;
  return { ...base, ...Object.fromEntries(Object.entries(over).map(([key, value]) => [key, merge(base[key], value)])) };
}

function readWithIncludes(file: string, depth: number): Json {
  if (depth > MAX_INCLUDE_DEPTH) throw new Error(`${file} is included more than ${MAX_INCLUDE_DEPTH} levels deep`);
  return JSON5.parse(fs.readFileSync(file, "utf8"), (_, value) => {
    if (!isObject(value) || !("$include" in value)) return value;
    const { $include, ...beside } = value;
    const parts = [$include].flat().map((name) => readWithIncludes(path.resolve(path.dirname(file), name), depth + 1));
    return (Object.keys(beside).length > 0 ? [...parts, beside] : parts).reduce(merge);
  });
}

/** A config that is missing or broken reads as empty: the gateway itself reports that. */
export function readGatewayConfig(state: string, env: NodeJS.ProcessEnv): Json {
  try {
    return readWithIncludes(gatewayConfigFile(state, env), 0) ?? {};
  } catch {
    return {};
  }
}

/** Agents are a map under `entries` on current releases, and a list under `list` on earlier ones. */
export const agentsOf = (config: Json): Json[] =>
  isObject(config.agents?.entries)
    ? Object.entries(config.agents.entries).map(([id, agent]) => ({ ...(agent as object), id }))
    : listOf(config.agents?.list);

/** The default agent's workspace, and then those that the config names for the others. */
export function findWorkspaces(state: string, env: NodeJS.ProcessEnv): [string, ...string[]] {
  const config = readGatewayConfig(state, env);
  const agents = agentsOf(config);
  const agent = agents.find((entry) => entry?.default === true) ?? agents[0];
  const isNamed = (value: unknown): value is string => typeof value === "string" && value.trim() !== "";
  const resolve = (named: string): string =>
    userPath(
      named.replace(/\$\{([A-Z_][A-Z0-9_]*)\}/g, (whole, name) => env[name] ?? whole),
      env,
    );
  const own = [agent?.workspace, config.agents?.defaults?.workspace, env.OPENCLAW_WORKSPACE_DIR].find(isNamed);
  const others = [config.agents?.defaults, ...agents].map((entry) => entry?.workspace).filter(isNamed);
  return [own ? resolve(own) : path.join(state, "workspace"), ...others.map(resolve)];
}

export const findWorkspace = (state: string, env: NodeJS.ProcessEnv): string => findWorkspaces(state, env)[0];

/** Whether a command may have been started by a Code Mode or Tool Search program, which then reads its output. */
export const mayRunPrograms = (app: string, state: string): boolean =>
  releaseHas(releaseAt(app), "programsByDefault") ||
  /"(?:codeMode|toolSearch)":(?!false)/.test(JSON.stringify(readGatewayConfig(state, process.env)));
