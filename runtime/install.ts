import { messageOf } from "../src/errors.ts";
import { modeFromEnv } from "../src/settings/mode.ts";
import type { PatchReport } from "../src/store/gateways.ts";
import { isNewer, VERSION } from "../src/version.ts";
import { createHost, type Host, type Origin } from "./host.ts";
import { childProcess } from "./patches/child-process.ts";
import { fatal } from "./patches/fatal.ts";
import { globalFetch } from "./patches/global-fetch.ts";
import { nodePty } from "./patches/node-pty.ts";
import type { Patch } from "./patches/patch.ts";
import { supervisor } from "./patches/supervisor.ts";
import { undici } from "./patches/undici.ts";

const PATCHES: Patch[] = [globalFetch, undici, childProcess, nodePty, supervisor, fatal];

/** Runtimes of every version meet here, so `version`, `successor` and `patches` keep their meaning. */
const IN_CHARGE = Symbol.for("llm-stream-guard.host");
const registry = globalThis as { [IN_CHARGE]?: Host };

function apply(host: Host, { name, layer, apply }: Patch): void {
  const entry: PatchReport = { layer, state: "waiting", seen: 0 };
  host.patches[name] = entry;
  const change = (fields: Partial<PatchReport>): void => {
    Object.assign(entry, fields);
    host.onReport?.();
    if (fields.state === "failed") host.fault(`the ${name} patch`, new Error(fields.cause));
  };
  try {
    apply(host, { state: (state, cause) => change({ state, cause }), saw: () => change({ seen: entry.seen + 1 }) });
  } catch (error) {
    change({ state: "failed", cause: messageOf(error).split("\n")[0] });
  }
}

/** Guards this process. A second call does nothing, unless it brings a newer runtime, which then takes over. */
export function install(origin: Origin): void {
  const earlier = registry[IN_CHARGE];
  if (earlier && !isNewer(VERSION, earlier.version)) return;
  const host = createHost(origin);
  registry[IN_CHARGE] = host;
  if (earlier) earlier.successor = host;
  if (modeFromEnv(process.env) !== "off") for (const patch of PATCHES) apply(host, patch);
  // A gateway loads everything now: it outlives the next deploy, update or uninstall.
  if (host.runsGateway) host.failOpen("start-up", () => host.layers()?.startGateway());
}
