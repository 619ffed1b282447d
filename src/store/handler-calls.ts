// A call to the error handler waits on disk until a runner takes it. A service manager or a container kills all that
// a gateway started as soon as it exits, and the call is then made after the restart.
import fs from "node:fs";
import { namesIn } from "../system/files.ts";
import { unlessMissing } from "../util/errors.ts";
import { makeStoreFolder, storePath } from "./folder.ts";
import { readRecord, writeRecord } from "./record.ts";

const FOLDER = "handler-calls";
/** More wait only if every runner is killed and no watchdog runs. The oldest then go. */
const MAX_WAITING = 20;

export interface HandlerCall {
  handler: string;
  argument: string;
}

export interface HandlerResult {
  handler: string;
  time: string;
  /** Missing when it went well. */
  failure?: string;
}

/** The names of the calls that have waited for `ms` or longer, oldest first. */
export const waitingCalls = (state: string, ms = Number.NEGATIVE_INFINITY): string[] =>
  namesIn(storePath(state, FOLDER))
    .filter((name) => Date.now() - Number.parseInt(name, 10) >= ms)
    .sort();

/** Returns the call's name. */
export function leaveCall(state: string, call: HandlerCall): string {
  const name = `${Date.now()}-${process.pid}-${process.hrtime.bigint()}.json`;
  makeStoreFolder(state, FOLDER);
  writeRecord(storePath(state, FOLDER, name), call);
  for (const old of waitingCalls(state).slice(0, -MAX_WAITING)) takeCall(state, old);
  return name;
}

/** Of all who try, one gets the call. A program that another user has named is never run. */
export const takeCall = (state: string, name: string): HandlerCall | undefined =>
  unlessMissing(() => {
    const file = storePath(state, FOLDER, name);
    const isOwn = !process.getuid || fs.statSync(file).uid === process.getuid();
    const call = readRecord(file);
    fs.unlinkSync(file);
    return isOwn && typeof call?.handler === "string" ? call : undefined;
  });

const resultFile = (state: string): string => storePath(state, "handler.json");

export const noteHandlerResult = (state: string, result: HandlerResult): void => writeRecord(resultFile(state), result);

export function lastHandlerResult(state: string): HandlerResult | undefined {
  const result = readRecord(resultFile(state));
  return typeof result?.handler === "string" ? result : undefined;
}
