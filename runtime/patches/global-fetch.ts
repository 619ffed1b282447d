import { guardedFetch } from "./guarded-fetch.ts";
import type { Patch } from "./patch.ts";

export const globalFetch: Patch = {
  name: "fetch",
  layer: "breaker",
  apply(host, report) {
    globalThis.fetch = guardedFetch(host, report, globalThis.fetch);
    report.state("held");
  },
};
