// How the last alert ended, for `status`.
import { createHash } from "node:crypto";
import { alertResults } from "./kinds.ts";

export interface AlertResult {
  time: string;
  /** Missing after a success. */
  failure?: string;
}

/**
 * `alert test` runs the command in the owner's shell. Its success says nothing about the gateway's PATH, so it is
 * recorded apart. For `chat`, the channel and the target stand for the command.
 */
export type AlertSource = "guard" | "test" | "chat";

/** The command is stored as a hash, since its arguments may hold a token. */
const digestOf = (command: string[]): string => createHash("sha256").update(JSON.stringify(command)).digest("hex");

export const noteAlertResult = (state: string, source: AlertSource, command: string[], failure?: string): void =>
  alertResults.write(state, `last-${source}`, { command: digestOf(command), time: new Date().toISOString(), failure });

/** Returns nothing if the command has been changed since. */
export function lastAlertResult(state: string, source: AlertSource, command: string[]): AlertResult | undefined {
  const record = alertResults.read(state, `last-${source}`);
  return record?.command === digestOf(command) ? { time: record.time, failure: record.failure } : undefined;
}
