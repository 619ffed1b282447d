import { modeFromEnv } from "../../src/settings/environment.ts";
import type { PatchReport } from "../../src/store/gateway-starts.ts";
import { messageOf } from "../../src/util/errors.ts";
import { isNewer, VERSION } from "../../src/util/version.ts";
import type { Origin } from "../gateway/runtime.ts";
import { agent } from "../patches/agent.ts";
import { childProcess } from "../patches/child-process.ts";
import { fatal } from "../patches/fatal.ts";
import { globalFetch, undici } from "../patches/fetch.ts";
import { harness } from "../patches/harness.ts";
import { nodePty } from "../patches/node-pty.ts";
import type { Patch, Preload } from "../patches/patch.ts";
import { supervisor } from "../patches/supervisor.ts";
import { createPreload } from "./load.ts";

const PATCHES: Patch[] = [globalFetch, undici, agent, harness, childProcess, nodePty, supervisor, fatal];

/** The block and the plugin find each other here. They may be of different versions, and the newer takes over. */
const IN_CHARGE = Symbol.for("llm-stream-guard.host");
const registry = globalThis as { [IN_CHARGE]?: Preload };

export const inCharge = (): Preload | undefined => registry[IN_CHARGE];

function apply(preload: Preload, { name, layer, apply }: Patch): void {
  const entry: PatchReport = { layer, state: "waiting", seen: 0 };
  preload.patches[name] = entry;
  const change = (fields: Partial<PatchReport>): void => {
    Object.assign(entry, fields);
    preload.onReport?.();
    if (fields.state === "failed") preload.fault(`the ${name} patch`, new Error(fields.cause));
  };
  try {
    apply(preload, {
      state: (state, cause) => change({ state, cause }),
      saw: () => change({ seen: entry.seen + 1 }),
      tookInHand: (way, more) => change({ inHand: { ...entry.inHand, [way]: (entry.inHand?.[way] ?? 0) + more } }),
    });
  } catch (error) {
    change({ state: "failed", cause: messageOf(error).split("\n")[0] });
  }
}

/** Guards this process. A second call does nothing, unless it brings a newer runtime, which then takes over. */
export function install(origin: Origin): void {
  const earlier = registry[IN_CHARGE];
  const preload = earlier && !isNewer(VERSION, earlier.version) ? earlier : createPreload(origin);
  preload.folders = { ...earlier?.folders, [origin.loader]: origin.folder };
  if (preload === earlier) return;
  registry[IN_CHARGE] = preload;
  if (earlier) earlier.successor = preload;
  if (modeFromEnv(process.env) !== "off") for (const patch of PATCHES) apply(preload, patch);
  // A gateway loads all its code now, since a deploy may replace the files while it runs.
  if (preload.runsGateway) preload.failOpen("start-up", () => preload.layers()?.startGateway());
}
