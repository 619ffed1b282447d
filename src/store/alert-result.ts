// How the last alert went, for `status`.
import { createHash } from "node:crypto";
import { makeStoreFolder, storePath } from "./folder.ts";
import { readRecord, writeRecord } from "./record.ts";

export interface AlertResult {
  time: string;
  /** Missing when it went well. */
  failure?: string;
}

/** A test runs in the owner's shell, so its success says nothing of the gateway's PATH, and has a record of its own. */
export type AlertSource = "guard" | "test";

const fileOf = (state: string, source: AlertSource): string => storePath(state, "alerts", `last-${source}.json`);

/** The command's arguments may hold a token. */
const digestOf = (command: string[]): string => createHash("sha256").update(JSON.stringify(command)).digest("hex");

export function noteAlertResult(state: string, source: AlertSource, command: string[], failure?: string): void {
  makeStoreFolder(state, "alerts");
  writeRecord(fileOf(state, source), { command: digestOf(command), time: new Date().toISOString(), failure });
}

/** Nothing if the command has been changed since. */
export function lastAlertResult(state: string, source: AlertSource, command: string[]): AlertResult | undefined {
  const record = readRecord(fileOf(state, source));
  return record?.command === digestOf(command) ? { time: record.time, failure: record.failure } : undefined;
}
