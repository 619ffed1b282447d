import type { Json } from "../json/json.ts";

const OLLAMA_PORT = "11434";

/**
 * A request holds only the model's id, while operators write `provider/id`. The provider is the one whose `baseUrl`
 * in the gateway's config leads to this address or, for the built-in ones, a word of the host's name. A transport may
 * have `known` it.
 */
export function namesOf(model: string, url: URL, config: Json, known?: string): string[] {
  const configured = Object.entries<Json>(config.models?.providers ?? {})
    .filter(([, provider]) => typeof provider?.baseUrl === "string")
    .filter(([, { baseUrl }]) => url.href.startsWith(`${baseUrl.replace(/(\/v1)?\/*$/, "")}/`))
    .map(([name]) => name);
  const builtIn = url.port === OLLAMA_PORT ? "ollama" : url.hostname.split(".").at(-2)?.replace("googleapis", "google");
  return [model, ...[known, ...configured, builtIn].filter(Boolean).map((provider) => `${provider}/${model}`)];
}
