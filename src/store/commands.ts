// What a gateway knows of a command, and the watchdog can't see. The record goes when the command ends by itself.

import fs from "node:fs";
import path from "node:path";
import { keepNewest, namesIn } from "../system/files.ts";
import { orNothing, unlessMissing } from "../util/errors.ts";
import { makeStoreFolder, storePath } from "./folder.ts";
import { isCommandId } from "./mark.ts";
import { readRecord, writeRecord } from "./record.ts";

const FOLDER = "commands";
/** Those of commands that were killed stay, since their processes may. */
const MAX_RECORDS = 500;

export interface CommandRecord {
  pid: number;
  /** In milliseconds since 1970. */
  startedAt: number;
  /** Its command line puts something in the background. */
  hasBackgroundJob: boolean;
  /** It was killed, or timed out. */
  wasKilled?: boolean;
}

export interface KnownCommand extends CommandRecord {
  /** When it last printed: the file's modification time. */
  printedAt: number;
}

const fileOf = (state: string, commandId: string): string => storePath(state, FOLDER, `${commandId}.json`);

export function writeCommand(state: string, commandId: string, record: CommandRecord): void {
  makeStoreFolder(state, FOLDER);
  writeRecord(fileOf(state, commandId), record);
}

export function notePrinted(state: string, commandId: string): void {
  const now = new Date();
  unlessMissing(() => fs.utimesSync(fileOf(state, commandId), now, now));
}

export const removeCommand = (state: string, commandId: string): void =>
  fs.rmSync(fileOf(state, commandId), { force: true });

export const pruneCommands = (state: string): void => keepNewest(storePath(state, FOLDER), MAX_RECORDS);

export function readCommand(state: string, commandId: string): KnownCommand | undefined {
  const printedAt = orNothing(() => fs.statSync(fileOf(state, commandId), { throwIfNoEntry: false }))?.mtimeMs;
  const record = printedAt && readRecord(fileOf(state, commandId));
  return Number.isInteger(record?.pid) ? { ...record, printedAt } : undefined;
}

export const recordedCommands = (state: string): string[] =>
  (orNothing(() => namesIn(storePath(state, FOLDER))) ?? [])
    .map((name) => path.basename(name, ".json"))
    .filter(isCommandId);
