// The gateway's own openclaw.json, read only for the few facts that the guard needs.
import fs from "node:fs";
import path from "node:path";
import JSON5 from "json5";
import { isObject, type Json, listOf, tryParse } from "../json/json.ts";
import { live } from "../system/live.ts";
import { orNothing } from "../util/errors.ts";
import { userPath } from "./paths.ts";

/** The gateway's own limit. */
const MAX_INCLUDE_DEPTH = 10;

export const gatewayConfigFile = (state: string, env: NodeJS.ProcessEnv): string =>
  env.OPENCLAW_CONFIG_PATH?.trim() ? userPath(env.OPENCLAW_CONFIG_PATH, env) : path.join(state, "openclaw.json");

function merge(base: Json, over: Json): Json {
  if (Array.isArray(base) && Array.isArray(over)) return [...base, ...over];
  if (!isObject(base) || !isObject(over)) return over;
  return { ...base, ...Object.fromEntries(Object.entries(over).map(([key, value]) => [key, merge(base[key], value)])) };
}

type Follow = (file: string) => void;

function readWithIncludes(file: string, depth: number, follow?: Follow): Json {
  if (depth > MAX_INCLUDE_DEPTH) throw new Error(`${file} is included more than ${MAX_INCLUDE_DEPTH} levels deep`);
  follow?.(file);
  const text = fs.readFileSync(file, "utf8");
  // The gateway writes plain JSON, for which the built-in parser is far faster.
  const plain = text.includes("$include") ? undefined : tryParse(text);
  if (plain !== undefined) return plain;
  return JSON5.parse(text, (_, value) => {
    if (!isObject(value) || !("$include" in value)) return value;
    const { $include, ...beside } = value;
    const included = [$include].flat().map((name) => path.resolve(path.dirname(file), name));
    const parts = included.map((part) => readWithIncludes(part, depth + 1, follow));
    return (Object.keys(beside).length > 0 ? [...parts, beside] : parts).reduce(merge);
  });
}

/** A config that is missing or broken reads as empty: the gateway itself reports that. */
export const readGatewayConfig = (state: string, env: NodeJS.ProcessEnv): Json =>
  orNothing(() => readWithIncludes(gatewayConfigFile(state, env), 0)) ?? {};

/** A config that follows its files. Like the gateway, it keeps the last good one while a file is broken. */
export function liveGatewayConfig(state: string, env: NodeJS.ProcessEnv): () => Json {
  let config: Json = {};
  return live((follow) => {
    config = orNothing(() => readWithIncludes(gatewayConfigFile(state, env), 0, follow)) ?? config;
    return config;
  });
}

/** Agents are a map under `entries` on current releases, and a list under `list` on earlier ones. */
export const agentsOf = (config: Json): Json[] =>
  isObject(config.agents?.entries)
    ? Object.entries(config.agents.entries).map(([id, agent]) => ({ ...(agent as object), id }))
    : listOf(config.agents?.list);

/** Whether it switches on Code Mode or Tool Search, whose programs read a command's output themselves. */
export const asksForPrograms = (config: Json): boolean =>
  /"(?:codeMode|toolSearch)":(?!false)/.test(JSON.stringify(config));
