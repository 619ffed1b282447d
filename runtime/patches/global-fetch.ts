import { guardedFetch } from "./guarded-fetch.ts";
import type { Patch } from "./patch.ts";

export const globalFetch: Patch = {
  name: "fetch",
  layer: "breaker",
  apply(preload, report) {
    globalThis.fetch = guardedFetch(preload, report, globalThis.fetch);
    report.state("held");
  },
};
