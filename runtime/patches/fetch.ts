import type { Fetch } from "../../src/transport/fetch/call.ts";
import type { Patch, Preload } from "./patch.ts";
import { disguise, type Reporter } from "./patch.ts";
import { whenLoaded } from "./when-loaded.ts";

/** Stands in for a fetch. Modules may keep it for good, so it serves whichever runtime is in charge. */
function guardedFetch(preload: Preload, report: Reporter, native: Fetch): Fetch {
  let owner = preload;
  let guarded: Fetch | undefined;
  return disguise<Fetch>((...args) => {
    for (; owner.successor; owner = owner.successor) guarded = undefined;
    guarded ??=
      owner.failOpen("the stream breaker", () => owner.layers()?.routes.guardFetch(native, report.saw)) ?? native;
    return (args.length > 0 ? guarded : native)(...args);
  }, native);
}

export const globalFetch: Patch = {
  name: "fetch",
  layer: "breaker",
  apply(preload, report) {
    globalThis.fetch = guardedFetch(preload, report, globalThis.fetch);
    report.state("held");
  },
};

/** Current releases ask most models through their own copy of undici, whose `fetch` they look up on each call. */
export const undici: Patch = {
  name: "undici",
  layer: "breaker",
  apply: (preload, report) =>
    whenLoaded(preload, report, "undici", (exports) => {
      if (typeof exports?.fetch !== "function") throw new Error("the gateway's undici exports no fetch");
      exports.fetch = guardedFetch(preload, report, exports.fetch);
    }),
};
