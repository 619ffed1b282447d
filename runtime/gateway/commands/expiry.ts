import { agentIds } from "../../../src/openclaw/workspaces.ts";
import { crowdsDisk, sweepOutput } from "../../../src/store/output-quota.ts";
import { isUninstalled } from "../../../src/store/uninstalled.ts";
import type { Context } from "../../context/context.ts";
import { knownStores, outputStore, privateStore } from "../../context/output-store.ts";
import type { Runtime } from "../runtime.ts";

const CHECK_DISK_EVERY_MS = 1000;
/** A full sweep lists every folder of logs, and so finds those that other processes wrote. */
const SWEEP_EVERY_CHECKS = 60;

/** Removes logs as they expire or as other files fill their disk, also while the gateway writes no new ones. */
export function expireOutput(runtime: Runtime, context: Context): void {
  let checks = 0;
  function check(): void {
    if (runtime.successor || isUninstalled()) return;
    const isFullSweep = checks++ % SWEEP_EVERY_CHECKS === 0;
    if (isFullSweep) {
      // Asking for a store makes it one of the known ones.
      for (const agent of [...agentIds(context.config()), undefined]) outputStore(context.for({ agent }));
      privateStore(context);
    }
    for (const store of knownStores()) if (isFullSweep || crowdsDisk(store)) sweepOutput(store);
  }
  setInterval(() => runtime.failOpen("the expiry of logs", check), CHECK_DISK_EVERY_MS).unref();
}
