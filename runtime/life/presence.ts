import { modeFromEnv } from "../../src/settings/mode.ts";
import { pruneGatewayRecords, removeGatewayRecord, writeGatewayRecord } from "../../src/store/gateways.ts";
import { ownIdentity } from "../../src/store/identity.ts";
import type { Host } from "../host.ts";
import { onExit } from "./on-exit.ts";

/** Changes are gathered, so that a busy gateway writes its record at most this often. */
const WRITE_DELAY_MS = 500;

/** Keeps this gateway's record up to date for as long as it runs. */
export function announce(host: Host, state: string): void {
  const identity = ownIdentity();
  const startedAt = new Date(performance.timeOrigin).toISOString();
  const { app, version, folder, loader, patches } = host;
  let isDue = false;

  function write(): void {
    isDue = false;
    if (host.successor) return;
    const runtime = { version, folder, loader };
    const mode = modeFromEnv(process.env);
    writeGatewayRecord(state, { version: 1, ...identity, startedAt, app, runtime, mode, patches });
  }

  host.failOpen("the status record", () => {
    pruneGatewayRecords(state);
    // A launcher that respawned itself had the same command line, and took itself for the gateway.
    removeGatewayRecord(state, process.ppid);
  });
  host.failOpen("the status record", write);
  host.onReport = () => {
    if (!isDue) setTimeout(() => host.failOpen("the status record", write), WRITE_DELAY_MS).unref();
    isDue = true;
  };
  onExit(() => host.failOpen("the status record", () => removeGatewayRecord(state, process.pid)));
}
