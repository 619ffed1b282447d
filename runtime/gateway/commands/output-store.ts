import path from "node:path";
import { findWorkspace } from "../../../src/openclaw/config.ts";
import { userPath } from "../../../src/openclaw/paths.ts";
import { type OutputStore, privateOutput } from "../../../src/store/output.ts";
import { sweepOutput } from "../../../src/store/output-quota.ts";
import type { Context } from "../../context/context.ts";
import type { Runtime } from "../runtime.ts";

const EXPIRE_EVERY_MS = 60 * 60_000;

const reserved = new Map<string, number>();

/** Where the settings now put tools' full logs. */
export function outputStore({ state, settings }: Pick<Context, "state" | "settings">): OutputStore {
  const { folder, ...limits } = settings().caps.logs;
  if (!folder) return { ...privateOutput(state, limits), reserved };
  const moved = folder.startsWith("~")
    ? userPath(folder, process.env)
    : path.resolve(findWorkspace(state, process.env), folder);
  return { ...limits, folder: moved, isByTool: true, reserved };
}

/** Every new log removes the expired ones. This does it for a gateway that writes none. */
export function expireOutput(runtime: Runtime, context: Context): void {
  const sweep = (): void => {
    if (runtime.successor) return;
    const store = outputStore(context);
    // Cut streams stay in the private store when the logs are moved.
    if (store.isByTool) sweepOutput(privateOutput(context.state, store));
    sweepOutput(store);
  };
  setInterval(() => runtime.failOpen("the expiry of logs", sweep), EXPIRE_EVERY_MS).unref();
}
