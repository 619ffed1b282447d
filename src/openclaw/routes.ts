// By which route the gateway reaches each model in its config.
import type { Json } from "../json/json.ts";
import { listOf } from "../json/json.ts";
import { agentsOf } from "./config.ts";
import { type Feature, releaseHas } from "./releases.ts";

/** `claude-print` is the Claude CLI where the gateway only reads its output. */
export type RouteName = "http" | "websocket" | "bedrock" | "codex" | "claude-cli" | "claude-print" | "other";

export interface Route {
  model: string;
  route: RouteName;
  /** The route in words that follow the model's name. */
  transport: string;
  /** For a route that the guard doesn't know: the setting that changes it, if one does. */
  setting?: string;
}

function modelsIn(config: Json): string[] {
  const agents = [config.agents?.defaults, ...agentsOf(config)];
  const chosen = agents.flatMap((agent) => [agent?.model, agent?.model?.primary, ...listOf(agent?.model?.fallbacks)]);
  const listed = agents.flatMap((agent) => Object.keys(agent?.models ?? {}));
  return [...new Set([...chosen, ...listed].filter((model) => typeof model === "string" && model.includes("/")))];
}

function routeOf(model: string, config: Json, has: (feature: Feature) => boolean): Omit<Route, "model"> {
  const name = model.slice(0, model.indexOf("/")).toLowerCase();
  const provider = config.models?.providers?.[name];
  const defaults = config.agents?.defaults;
  const own = defaults?.models?.[model];
  const runtime =
    (own?.agentRuntime ?? defaults?.models?.[`${name}/*`]?.agentRuntime ?? provider?.agentRuntime)?.id ?? "auto";
  if (name === "claude-cli" || runtime === "claude-cli") {
    const route = has("claudeInput") ? "claude-cli" : "claude-print";
    return { route, transport: "runs in the Claude CLI" };
  }
  if (name === "codex" || runtime === "codex") return { route: "codex", transport: "runs in the Codex app server" };
  if (name.endsWith("-cli") || defaults?.cliBackends?.[name])
    return { route: "other", transport: "runs in a CLI back end" };
  if (!/^(openclaw|pi|auto)$/.test(runtime)) {
    const setting = `agents.defaults.models[${JSON.stringify(model)}].agentRuntime.id: "openclaw"`;
    return { route: "other", transport: `runs in the ${runtime} runtime`, setting };
  }
  if (/bedrock/.test(provider?.api ?? name) && !name.includes("mantle"))
    return { route: "bedrock", transport: "runs on Bedrock" };

  const isOpenAI =
    /^openai(-codex)?$/.test(name) &&
    provider?.api !== "openai-completions" &&
    /^https:\/\/(api\.openai|chatgpt)\.com/.test(provider?.baseUrl ?? "https://api.openai.com");
  if (isOpenAI && runtime === "auto" && has("codex"))
    return { route: "codex", transport: "runs in the Codex app server, if its plugin is installed" };
  const transport = own?.params?.transport ?? defaults?.params?.transport;
  return (isOpenAI || mayAvoidFetch(provider ?? {})) && transport !== "sse"
    ? { route: "websocket", transport: "uses WebSocket or HTTP, as its sign-in has it" }
    : { route: "http", transport: "uses HTTP" };
}

/** An install that is out of sight is taken for a current one. */
export function routesIn(config: Json, app?: string): Route[] {
  const has = (feature: Feature): boolean => !app || releaseHas(app, feature);
  return modelsIn(config).map((model) => ({ model, ...routeOf(model, config, has) }));
}

/** Whether the gateway's own client for this model may use a socket of its own. It decides that for each request. */
export const mayAvoidFetch = ({ api, baseUrl }: Json): boolean =>
  /^(bedrock-converse-stream|openai-(chatgpt|codex)-responses)$/.test(api) ||
  (api === "openai-responses" && /^https:\/\/api\.openai\.com(\/|$)/.test(baseUrl || "https://api.openai.com"));
