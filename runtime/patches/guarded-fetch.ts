import type { Fetch } from "../../src/transport/fetch/request.ts";
import type { Preload } from "./patch.ts";
import { disguise, type Reporter } from "./patch.ts";

/** Stands in for a fetch. Modules may keep it for good, so it serves whichever runtime is in charge. */
export function guardedFetch(preload: Preload, report: Reporter, native: Fetch): Fetch {
  let owner = preload;
  let guarded: Fetch | undefined;
  return disguise<Fetch>((...args) => {
    for (; owner.successor; owner = owner.successor) guarded = undefined;
    guarded ??= owner.failOpen("the stream breaker", () => owner.layers()?.guardFetch(native, report.saw)) ?? native;
    return (args.length > 0 ? guarded : native)(...args);
  }, native);
}
