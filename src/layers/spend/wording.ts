import { dollars } from "../../util/dollars.ts";
import type { Spend } from "./amounts.ts";

/** An estimate that is under this share of an amount doesn't make it one. */
const ESTIMATED_SHARE = 0.01;

/** As in "$1.20", "~$1.20" for an estimate, "$1.20 + unpriced", "unpriced" and "$3.00 by subscription". */
export function costText({ usd, estimatedUsd, subscriptionUsd, unpricedRequests }: Spend): string {
  const parts = [
    usd > 0 && `${estimatedUsd > usd * ESTIMATED_SHARE ? "~" : ""}${dollars(usd)}`,
    subscriptionUsd > 0 && `${dollars(subscriptionUsd)} by subscription`,
    unpricedRequests > 0 && "unpriced",
  ];
  return parts.filter(Boolean).join(" + ") || dollars(0);
}

/** As in 950, 12.3k and 4.5M. */
export function tokensText(tokens: number): string {
  const step = [999.5, 999_950, 999_950_000].filter((least) => tokens >= least).length;
  return `${(tokens / 1000 ** step).toFixed(step === 0 ? 0 : 1)}${["", "k", "M", "B"][step]}`;
}
