import type { Json } from "../../src/json/json.ts";
import type { SpendSummary } from "../../src/layers/spend/summary.ts";

/** Every `usd` in `--json` counts what a limit in `usd` counts, so it includes a subscription's dollars. */
export const spendAsJson = (summary: SpendSummary): Json =>
  JSON.parse(JSON.stringify(summary), (_, value) =>
    typeof value?.subscriptionUsd === "number"
      ? { ...value, usd: value.usd + value.subscriptionUsd, billedUsd: value.usd }
      : value,
  );
