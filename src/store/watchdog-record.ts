// Names the one watchdog of a state folder. The last to write it wins, and one that finds another's name there ends.
// Its heartbeat is the file's modification time, so a beat can never overwrite a newer claim.
import fs from "node:fs";
import { replaceFile } from "../system/atomic.ts";
import { isAlive, type ProcessIdentity } from "../system/identity.ts";
import { unlessMissing } from "../util/errors.ts";
import { isNewer, VERSION } from "../util/version.ts";
import { makeStoreFolder, storePath } from "./folder.ts";
import { readRecord } from "./record.ts";

/** Twice the longest sample and grace period that the settings allow together. */
const STALE_AFTER_MS = 120_000;

export interface WatchdogRecord extends ProcessIdentity {
  version: 1;
  runtime: string;
  /** The gateway that started it. Missing for one that runs in the foreground. */
  starter?: ProcessIdentity;
}

export interface LiveWatchdog extends WatchdogRecord {
  heartbeat: Date;
}

const fileOf = (state: string): string => storePath(state, "watchdog.json");

function readWatchdogRecord(state: string): WatchdogRecord | undefined {
  const record = readRecord(fileOf(state));
  return Number.isInteger(record?.pid) && record.pid > 0 && typeof record.runtime === "string" ? record : undefined;
}

export function liveWatchdog(state: string): LiveWatchdog | undefined {
  const record = readWatchdogRecord(state);
  const heartbeat = unlessMissing(() => fs.statSync(fileOf(state)))?.mtime;
  return record && heartbeat && isAlive(record) ? { ...record, heartbeat } : undefined;
}

export const isStale = ({ heartbeat }: LiveWatchdog): boolean => Date.now() - heartbeat.getTime() > STALE_AFTER_MS;

/** Whether a gateway should start a watchdog. One whose own gateway has gone has an old environment, and no log. */
export function needsWatchdog(state: string): boolean {
  const current = liveWatchdog(state);
  if (!current || isStale(current)) return true;
  return current.starter !== undefined && (!isAlive(current.starter) || isNewer(VERSION, current.runtime));
}

export function claimWatch(state: string, own: ProcessIdentity, starter?: ProcessIdentity): void {
  makeStoreFolder(state);
  const record: WatchdogRecord = { version: 1, ...own, runtime: VERSION, starter };
  replaceFile(fileOf(state), JSON.stringify(record));
}

/** Returns false when the watch is no longer this process's. */
export function beat(state: string): boolean {
  if (readWatchdogRecord(state)?.pid !== process.pid) return false;
  const now = new Date();
  fs.utimesSync(fileOf(state), now, now);
  return true;
}

export function releaseWatch(state: string, pid: number): void {
  if (readWatchdogRecord(state)?.pid === pid) fs.rmSync(fileOf(state), { force: true });
}
