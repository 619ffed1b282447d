import { modeFromEnv } from "../../../src/settings/mode.ts";
import { pruneGatewayRecords, removeGatewayRecord, writeGatewayRecord } from "../../../src/store/gateways.ts";
import { ownIdentity } from "../../../src/system/identity.ts";
import type { Runtime } from "../runtime.ts";
import { onExit } from "./on-exit.ts";

/** Changes are gathered, so that a busy gateway writes its record at most this often. */
const WRITE_DELAY_MS = 500;

/** Keeps this gateway's record up to date for as long as it runs. */
export function announce(runtime: Runtime, state: string): void {
  const identity = ownIdentity();
  const startedAt = new Date(performance.timeOrigin).toISOString();
  const { app, version, folder, loader, patches } = runtime;
  let isDue = false;

  function write(): void {
    isDue = false;
    if (runtime.successor) return;
    const mode = modeFromEnv(process.env);
    writeGatewayRecord(state, {
      version: 1,
      ...identity,
      startedAt,
      app,
      runtime: { version, folder, loader },
      mode,
      patches,
    });
  }

  runtime.failOpen("the status record", () => {
    pruneGatewayRecords(state);
    // A launcher that respawned itself had the same command line, and took itself for the gateway.
    removeGatewayRecord(state, process.ppid);
  });
  runtime.failOpen("the status record", write);
  runtime.onReport = () => {
    if (!isDue) setTimeout(() => runtime.failOpen("the status record", write), WRITE_DELAY_MS).unref();
    isDue = true;
  };
  onExit(() => runtime.failOpen("the status record", () => removeGatewayRecord(state, process.pid)));
}
