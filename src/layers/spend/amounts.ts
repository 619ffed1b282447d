// What is counted, and what one attempt costs.
import { type Json, listOf } from "../../json/json.ts";
import type { AttemptReport } from "../../turn/layer.ts";
import type { Turn } from "../../turn/turn.ts";
import { estimateTokens, type TokenUsage } from "../../turn/usage.ts";

/** The order is that of the stored rows, so a new field goes at the end. */
export const SPEND_FIELDS = [
  /** Dollars that are billed by the token. */
  "usd",
  "requests",
  /** The next four together. */
  "tokens",
  "input",
  "output",
  "cacheRead",
  "cacheWrite",
  /** The part of `usd` and of `requests` for which the provider reported no usage, or only some. */
  "estimatedUsd",
  "estimatedRequests",
  /** What requests under a subscription would have cost by the token. It is no part of `usd`. */
  "subscriptionUsd",
  /** Requests to a model with no price. */
  "unpricedRequests",
  /** The part of `usd` that went to heartbeats with a large context and nothing to say. */
  "silentHeartbeatUsd",
  /** The part of `usd` that a working prompt cache would have saved. */
  "missedCacheUsd",
] as const;

export type Spend = Record<(typeof SPEND_FIELDS)[number], number>;

export const noSpend = (): Spend => ({
  usd: 0,
  requests: 0,
  tokens: 0,
  input: 0,
  output: 0,
  cacheRead: 0,
  cacheWrite: 0,
  estimatedUsd: 0,
  estimatedRequests: 0,
  subscriptionUsd: 0,
  unpricedRequests: 0,
  silentHeartbeatUsd: 0,
  missedCacheUsd: 0,
});

/** Changes `sum`, and returns it. The fields are spelled out, since a loop over their names is ten times slower. */
export function addSpend<T extends Spend>(sum: T, more: Spend): T {
  sum.usd += more.usd;
  sum.requests += more.requests;
  sum.tokens += more.tokens;
  sum.input += more.input;
  sum.output += more.output;
  sum.cacheRead += more.cacheRead;
  sum.cacheWrite += more.cacheWrite;
  sum.estimatedUsd += more.estimatedUsd;
  sum.estimatedRequests += more.estimatedRequests;
  sum.subscriptionUsd += more.subscriptionUsd;
  sum.unpricedRequests += more.unpricedRequests;
  sum.silentHeartbeatUsd += more.silentHeartbeatUsd;
  sum.missedCacheUsd += more.missedCacheUsd;
  return sum;
}

export const promptTokensOf = ({ input, cacheRead, cacheWrite }: TokenUsage): number => input + cacheRead + cacheWrite;

/** The share of all input that was read from the cache, from 0 to 1. */
export const cacheShareOf = (spend: Spend): number => spend.cacheRead / (promptTokensOf(spend) || 1);

/** For sorting, the heaviest first. */
export const byWeight = (a: Spend, b: Spend): number =>
  b.usd - a.usd || b.subscriptionUsd - a.subscriptionUsd || b.tokens - a.tokens || b.requests - a.requests;

const KINDS = ["input", "output", "cacheRead", "cacheWrite"] as const;

const rateOf = (value: unknown): number => (Number.isFinite(value) && (value as number) > 0 ? (value as number) : 0);

/** The gateway gives a model that has no price a `cost` of all zeros. */
export const isPriced = (price: Json): boolean =>
  [price, ...listOf(price?.tieredPricing)].some((rates) => KINDS.some((kind) => rateOf(rates?.[kind]) > 0));

/** With `tieredPricing`, the size of the prompt selects the rates of the whole request (docs/reference/token-use.md). */
export function usdOf(usage: TokenUsage, price: Json): number {
  const prompt = promptTokensOf(usage);
  const tiers = listOf(price?.tieredPricing).toSorted((a, b) => a?.range?.[0] - b?.range?.[0]);
  const rates = tiers.findLast((tier) => tier?.range?.[0] <= prompt) ?? tiers[0] ?? price;
  return KINDS.reduce((usd, kind) => usd + usage[kind] * rateOf(rates?.[kind]), 0) / 1e6;
}

/** One request. `usd` is missing for a model with no price. */
export function spendOf(usage: TokenUsage, usd: number | undefined, isSubscription = false, isEstimate = false): Spend {
  const billed = isSubscription ? 0 : (usd ?? 0);
  const { input, output, cacheRead, cacheWrite } = usage;
  return {
    usd: billed,
    requests: 1,
    tokens: promptTokensOf(usage) + output,
    input,
    output,
    cacheRead,
    cacheWrite,
    estimatedUsd: isEstimate ? billed : 0,
    estimatedRequests: Number(isEstimate),
    subscriptionUsd: isSubscription ? (usd ?? 0) : 0,
    unpricedRequests: Number(usd === undefined),
    silentHeartbeatUsd: 0,
    missedCacheUsd: 0,
  };
}

/**
 * What an attempt cost. What the provider has not reported is estimated from the characters that went each way.
 * `previous` is the reported usage of the session's last request, whose prompt the provider is then taken to have cached.
 */
export function costOfAttempt(turn: Turn, attempt: AttemptReport, previous?: TokenUsage): Spend {
  const { usage: reported, outputChars, outcome } = attempt;
  // An error before any output is not billed.
  if (!reported && outputChars === 0 && outcome === "failed") return { ...noSpend(), requests: 1 };
  const usage = { ...(reported ?? { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 }) };
  const lacksPrompt = promptTokensOf(usage) === 0;
  if (lacksPrompt) {
    const known = previous ? promptTokensOf(previous) : 0;
    const prompt = estimateTokens(turn.requestChars ?? 0) || known;
    usage.cacheRead = previous?.cacheRead || previous?.cacheWrite ? Math.min(known, prompt) : 0;
    usage.input = prompt - usage.cacheRead;
  }
  // Anthropic reports the prompt and one token of output as a reply begins, and the rest only at its end.
  const lacksOutput = (!reported || outcome !== "finished") && usage.output < estimateTokens(outputChars);
  if (lacksOutput) usage.output = estimateTokens(outputChars);
  const { price, isSubscription } = turn.target;
  return spendOf(usage, isPriced(price) ? usdOf(usage, price) : undefined, isSubscription, lacksPrompt || lacksOutput);
}
