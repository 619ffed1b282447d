// Models in the gateway's config whose streams may never pass through fetch.
import type { Json } from "../json.ts";
import { listOf } from "../json.ts";
import { agentsOf } from "./config.ts";
import { LATEST_KNOWN, releaseHas } from "./releases.ts";

interface Unreached {
  model: string;
  transport: string;
  /** The setting that changes it, if one does. */
  setting?: string;
}

function modelsIn(config: Json): string[] {
  const agents = [config.agents?.defaults, ...agentsOf(config)];
  const chosen = agents.flatMap((agent) => [agent?.model, agent?.model?.primary, ...listOf(agent?.model?.fallbacks)]);
  const listed = agents.flatMap((agent) => Object.keys(agent?.models ?? {}));
  return [...new Set([...chosen, ...listed].filter((model) => typeof model === "string" && model.includes("/")))];
}

function unreached(model: string, config: Json, version: string): Unreached[] {
  const name = model.slice(0, model.indexOf("/")).toLowerCase();
  const provider = config.models?.providers?.[name];
  const defaults = config.agents?.defaults;
  const own = defaults?.models?.[model];
  const key = `agents.defaults.models[${JSON.stringify(model)}]`;
  if (/bedrock/.test(provider?.api ?? name) && !name.includes("mantle"))
    return [{ model, transport: "runs on Bedrock" }];
  if (name.endsWith("-cli") || defaults?.cliBackends?.[name]) return [{ model, transport: "runs in a CLI back end" }];

  const isOpenAI =
    /^openai(-codex)?$/.test(name) &&
    provider?.api !== "openai-completions" &&
    /^https:\/\/(api\.openai|chatgpt)\.com/.test(provider?.baseUrl ?? "https://api.openai.com");
  const runtime =
    (own?.agentRuntime ?? defaults?.models?.[`${name}/*`]?.agentRuntime ?? provider?.agentRuntime)?.id ?? "auto";
  const transport = own?.params?.transport ?? defaults?.params?.transport;
  const found: Unreached[] = [];
  if (!/^(openclaw|pi|auto)$/.test(runtime) || (isOpenAI && runtime === "auto" && releaseHas(version, "codex"))) {
    const where = runtime === "auto" ? "may run in the Codex app server" : `runs in the ${runtime} runtime`;
    found.push({ model, transport: where, setting: `${key}.agentRuntime.id: "openclaw"` });
  }
  if (/^websocket/.test(transport) || (isOpenAI && transport !== "sse")) {
    const isDefaultSse = transport === undefined && name === "openai" && releaseHas(version, "sse");
    const how = isDefaultSse ? "uses WebSocket under ChatGPT sign-in" : "uses WebSocket";
    found.push({ model, transport: how, setting: `${key}.params.transport: "sse"` });
  }
  return found;
}

export const unreachedModels = (config: Json, version: string = LATEST_KNOWN): Unreached[] =>
  modelsIn(config).flatMap((model) => unreached(model, config, version));
