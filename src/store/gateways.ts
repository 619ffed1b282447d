// Each guarded gateway keeps a record of itself, which is how `status` sees inside it.
import fs from "node:fs";
import type { Mode } from "../mode.ts";
import { namesIn } from "../system/files.ts";
import { isAlive, type ProcessIdentity } from "../system/identity.ts";
import { makeStoreFolder, storePath } from "./folder.ts";
import { readRecord } from "./read-record.ts";
import { replaceFile } from "./replace-file.ts";

export interface PatchReport {
  /** The layer that depends on it, such as `breaker`. */
  layer: string;
  /** `waiting`: the gateway hasn't loaded or made the thing yet. `absent`: this release has no such thing, and needs none. */
  state: "held" | "waiting" | "absent" | "failed";
  cause?: string;
  /** Streams or commands that have passed through it. */
  seen: number;
}

export interface GatewayRecord extends ProcessIdentity {
  version: 1;
  startedAt: string;
  app?: string;
  /** The guard that is in charge: its version, the folder it ran from, and what loaded it. */
  runtime: { version: string; folder: string; loader: "block" | "plugin" };
  /** What the gateway's environment asks for. */
  mode: Mode;
  patches: Record<string, PatchReport>;
}

const FOLDER = "gateways";
const fileOf = (state: string, pid: number): string => storePath(state, FOLDER, `${pid}.json`);

export function writeGatewayRecord(state: string, record: GatewayRecord): void {
  makeStoreFolder(state, FOLDER);
  replaceFile(fileOf(state, record.pid), JSON.stringify(record));
}

export const removeGatewayRecord = (state: string, pid: number): void => fs.rmSync(fileOf(state, pid), { force: true });

/** The records of gateways that are running now. */
export function liveGatewayRecords(state: string): GatewayRecord[] {
  return namesIn(storePath(state, FOLDER))
    .filter((name) => name.endsWith(".json"))
    .map((name) => readRecord(storePath(state, FOLDER, name)))
    .filter((record) => record?.runtime && record.patches && isAlive(record));
}

/** Removes what killed gateways left, so that the folder holds one file for each that runs. */
export function pruneGatewayRecords(state: string): void {
  const live = liveGatewayRecords(state).map(({ pid }) => pid);
  for (const name of namesIn(storePath(state, FOLDER))) {
    if (!live.includes(Number.parseInt(name, 10)))
      fs.rmSync(storePath(state, FOLDER, name), { force: true, recursive: true });
  }
}
