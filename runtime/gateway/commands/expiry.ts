import { agentIds } from "../../../src/openclaw/workspaces.ts";
import { pruneCommands } from "../../../src/store/commands.ts";
import { sweepOutput } from "../../../src/store/output-quota.ts";
import type { Context } from "../../context/context.ts";
import { outputStore, privateStore } from "../../context/output-store.ts";
import type { Runtime } from "../runtime.ts";

const EXPIRE_EVERY_MS = 60 * 60_000;

/** Every new log removes the expired ones. This does it for a gateway that writes none, and for the records that crashes leave. */
export function expireOutput(runtime: Runtime, context: Context): void {
  const sweep = (): void => {
    if (runtime.successor) return;
    pruneCommands(context.state);
    const ofAgents = agentIds(context.config()).map((agent) => outputStore(context.for({ agent })));
    const stores = [...ofAgents, outputStore(context), privateStore(context)];
    for (const store of new Map(stores.map((each) => [each.folder, each])).values()) sweepOutput(store);
  };
  setInterval(() => runtime.failOpen("the expiry of logs", sweep), EXPIRE_EVERY_MS).unref();
}
