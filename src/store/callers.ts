// Whose each command is, for the watchdog and safe_exec. The record outlasts the command, since its processes may.
import { type Caller, callerOf } from "../openclaw/caller.ts";
import { keepNewest } from "../system/files.ts";
import { makeStoreFolder, storePath } from "./folder.ts";
import { readRecord, writeRecord } from "./record.ts";

const FOLDER = "callers";
/** The watchdog reads a record at its first sight of the command, and remembers it. */
export const MAX_CALLERS = 500;

export interface CallerRecord extends Caller {
  /** Redacted. */
  command?: string;
  /** Where its output is kept if it is killed. */
  log?: string;
}

const fileOf = (state: string, commandId: string): string => storePath(state, FOLDER, `${commandId}.json`);

/** To be called before the command starts. */
export function writeCaller(state: string, commandId: string, record: CallerRecord): void {
  makeStoreFolder(state, FOLDER);
  writeRecord(fileOf(state, commandId), record);
}

/** The commands of a harness are named `ID-PID`, and have the record of the harness. */
export function readCaller(state: string, commandId: string): CallerRecord {
  const { agent, session, command, log } = readRecord(fileOf(state, commandId.replace(/-\d+$/, ""))) ?? {};
  return { ...callerOf(agent, session), command, log };
}

export const pruneCallers = (state: string): void => keepNewest(storePath(state, FOLDER), MAX_CALLERS);
