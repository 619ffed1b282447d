// The gateway's prices, for a request that doesn't pass its Agent: compaction, Codex and the Claude CLI.
import fs from "node:fs";
import path from "node:path";
import { type Json, listOf, tryParse } from "../json/json.ts";
import { namesOf } from "./models.ts";

interface Asked {
  url: URL;
  model?: string;
  provider?: string;
  price?: Json;
}

/** The programs that the gateway drives, and its earlier names, by the provider whose models they run. */
const MAKERS: Record<string, string> = { codex: "openai", "openai-codex": "openai", "claude-cli": "anthropic" };
/** Far more models than one gateway uses. */
const MAX_SEEN = 1000;

/** Claude adds the size of the context to a model's id, and Anthropic the date of a snapshot. */
const baseIdOf = (model: string): string => model.replace(/\[\w+\]$/, "").replace(/-\d{8}$/, "");

export const modelNameOf = ({ provider, model = "" }: Asked): string => (provider ? `${provider}/${model}` : model);

export class PriceList {
  /** By `provider/id`: what the Agent's models have cost, and what the install's own catalog says. */
  private readonly seen = new Map<string, Json>();
  private readonly catalog = new Map<string, Json>();

  constructor(private readonly config: () => Json) {}

  /** From 2026.6, a provider's plugin lists its models in its manifest. It never rejects. */
  async readCatalog(app: string): Promise<void> {
    for (const provider of new Set(Object.values(MAKERS))) {
      const file = path.join(app, "dist", "extensions", provider, "openclaw.plugin.json");
      const manifest = tryParse(await fs.promises.readFile(file, "utf8").catch(() => ""));
      for (const model of listOf(manifest?.modelCatalog?.providers?.[provider]?.models))
        this.catalog.set(`${provider}/${model?.id}`, model?.cost);
    }
  }

  /** Also gives `asked` the provider that has the model, where it names none. */
  priceOf(asked: Asked): Json {
    const { model, url, provider, price } = asked;
    if (model === undefined || (price && !provider)) return price;
    if (price) {
      if (this.seen.size >= MAX_SEEN) this.seen.clear();
      this.seen.set(modelNameOf(asked), price);
      return price;
    }
    const atAddress = namesOf(model, url, this.config()).map((name) => name.slice(0, -model.length - 1));
    for (const each of provider ? [provider, MAKERS[provider]] : atAddress) {
      const found = each && (this.lookUp(each, model) ?? this.lookUp(each, baseIdOf(model)));
      if (!found) continue;
      asked.provider ??= each;
      return found;
    }
    return undefined;
  }

  /** A `cost` in the config inherits what it leaves out from the catalog (docs/reference/token-use.md). */
  private lookUp(provider: string, id: string): Json {
    const name = `${provider}/${id}`;
    const written = listOf(this.config().models?.providers?.[provider]?.models).find((model) => model?.id === id)?.cost;
    const known = this.seen.get(name) ?? this.catalog.get(name);
    return written?.input === undefined ? known : { ...known, tieredPricing: undefined, ...written };
  }
}

/** Providers that sell only plans, and the protocol of a ChatGPT sign-in (docs/concepts/usage-tracking.md). */
const PLAN = /^(?:github-copilot|google-gemini-cli|openai-codex|openai-(?:chatgpt|codex)-responses)$/;

/** A Claude sign-in has a token with this start (`ANTHROPIC_SETUP_TOKEN_PREFIX` in 2026.9.6). */
export const isSubscription = ({ provider, api }: Json, credential?: unknown): boolean =>
  PLAN.test(provider) || PLAN.test(api) || (typeof credential === "string" && credential.includes("sk-ant-oat"));

/** A stored reply doesn't say how it was paid for. The config says so where a provider has no API key at all. */
export function hasOnlySignIns(config: Json, provider: string): boolean {
  const names = [provider, MAKERS[provider]];
  const profiles = Object.values<Json>(config.auth?.profiles ?? {}).filter((each) => names.includes(each?.provider));
  if (profiles.length === 0) return provider === "claude-cli";
  return (
    /^(?:anthropic|openai)$/.test(MAKERS[provider] ?? provider) && profiles.every(({ mode }) => mode !== "api_key")
  );
}
