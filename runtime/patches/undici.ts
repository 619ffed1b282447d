// Current releases ask most models through their own copy of undici, whose `fetch` they look up on each call.
import { guardedFetch } from "./guarded-fetch.ts";
import type { Patch } from "./patch.ts";
import { whenLoaded } from "./when-loaded.ts";

export const undici: Patch = {
  name: "undici",
  layer: "breaker",
  apply: (preload, report) =>
    whenLoaded(preload, report, "undici", (exports) => {
      if (typeof exports?.fetch !== "function") throw new Error("the gateway's undici exports no fetch");
      exports.fetch = guardedFetch(preload, report, exports.fetch);
    }),
};
