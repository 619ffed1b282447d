// Before a kill the watchdog leaves a note, which the gateway adds to the command's output.
import fs from "node:fs";
import { firstBytes } from "../truncate/bytes.ts";
import { makeStoreFolder, PRIVATE_FILE, storePath } from "./folder.ts";
import { isCommandId } from "./mark.ts";
import { readRecord } from "./record.ts";

const FOLDER = "kill-notes";
/** Half of a result's default tail, so that a note is never cut and the last lines still show. */
export const MAX_NOTE_BYTES = 1024;
/** Nobody takes the note of an orphan, whose command has ended already. */
const MAX_NOTES = 200;

const fileOf = (state: string, commandId: string): string => storePath(state, FOLDER, `${commandId}.json`);

function dropOldest(state: string): void {
  const files = fs.readdirSync(storePath(state, FOLDER)).map((name) => storePath(state, FOLDER, name));
  if (files.length <= MAX_NOTES) return;
  const dated = files.map((file) => ({ file, time: fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0 }));
  for (const { file } of dated.sort((a, b) => b.time - a.time).slice(MAX_NOTES))
    fs.rmSync(file, { force: true, recursive: true });
}

/** Replaces an earlier note for the same command. Throws when the store can't be written. */
export function leaveKillNote(state: string, commandId: string, text: string): void {
  if (!isCommandId(commandId)) throw new Error(`${JSON.stringify(commandId)} is not a command's id`);
  makeStoreFolder(state, FOLDER);
  const note = { version: 1, text: firstBytes(text, MAX_NOTE_BYTES) };
  fs.writeFileSync(fileOf(state, commandId), JSON.stringify(note), { mode: PRIVATE_FILE });
  dropOldest(state);
}

/** Returns a command's note, once. */
export function takeKillNote(state: string, commandId: string): string | undefined {
  if (!isCommandId(commandId)) return undefined;
  const note = readRecord(fileOf(state, commandId));
  if (!note) return undefined;
  fs.rmSync(fileOf(state, commandId), { force: true });
  return typeof note.text === "string" ? firstBytes(note.text, MAX_NOTE_BYTES) : undefined;
}
