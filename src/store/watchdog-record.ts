// A state folder has one watchdog: the last to write this record. One that finds another's PID there exits.
// The heartbeat is the record's modification time, so that a heartbeat can never overwrite a newer claim.
import { isAlive, type ProcessIdentity } from "../system/identity.ts";
import { isNewer, VERSION } from "../util/version.ts";
import { watchdogRecord } from "./kinds.ts";

/** Twice the longest sample interval and grace period that the settings allow together. */
const STALE_AFTER_MS = 120_000;

export type LiveWatchdog = Parameters<typeof watchdogRecord.write>[1] & { heartbeat: Date };

export function liveWatchdog(state: string): LiveWatchdog | undefined {
  const [record, changedAt] = [watchdogRecord.read(state), watchdogRecord.changedAt(state)];
  return record && changedAt && isAlive(record) ? { ...record, heartbeat: new Date(changedAt) } : undefined;
}

export const isStale = ({ heartbeat }: LiveWatchdog): boolean => Date.now() - heartbeat.getTime() > STALE_AFTER_MS;

/** Whether a gateway should start a watchdog. One whose gateway has gone has an old environment, and nowhere to log. */
export function needsWatchdog(state: string): boolean {
  const current = liveWatchdog(state);
  if (!current || isStale(current)) return true;
  return current.starter !== undefined && (!isAlive(current.starter) || isNewer(VERSION, current.runtime));
}

export const claimWatch = (state: string, own: ProcessIdentity, starter?: ProcessIdentity): void =>
  watchdogRecord.write(state, { ...own, runtime: VERSION, starter });

/** Records a heartbeat. Returns false if another watchdog has taken over. */
export function beat(state: string): boolean {
  const isOwn = watchdogRecord.read(state)?.pid === process.pid;
  if (isOwn) watchdogRecord.touch(state);
  return isOwn;
}

export function releaseWatch(state: string, pid: number): void {
  if (watchdogRecord.read(state)?.pid === pid) watchdogRecord.remove(state);
}
