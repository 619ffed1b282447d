// When it kills or contains, the watchdog leaves a note, which the gateway adds to the command's output.
import fs from "node:fs";
import { keepNewest } from "../system/files.ts";
import { firstBytes } from "../truncate/bytes.ts";
import { makeStoreFolder, PRIVATE_FILE, storePath } from "./folder.ts";
import { isCommandId } from "./mark.ts";
import { readRecord } from "./record.ts";

const FOLDER = "kill-notes";
/** Half of a result's default tail, so that a note is never cut and the last lines still show. */
export const MAX_NOTE_BYTES = 1024;
/** Nobody takes the note of an orphan, whose command has ended already. */
const MAX_NOTES = 200;

/** A command has one note of each kind. That of a kill goes by the command's id alone. */
export const containedNoteId = (commandId: string): string => `${commandId}-contained`;

/** A note that can't be stored goes to the gateway as a line of the watchdog's stderr, after this. */
export const NOTE_LINE = "LLM Stream Guard note: ";

const fileOf = (state: string, id: string): string => storePath(state, FOLDER, `${id}.json`);

/** Replaces an earlier note of the same id. Throws when the store can't be written. */
export function leaveNote(state: string, id: string, text: string): void {
  if (!isCommandId(id)) throw new Error(`${JSON.stringify(id)} is not a command's id`);
  makeStoreFolder(state, FOLDER);
  const note = { version: 1, text: firstBytes(text, MAX_NOTE_BYTES) };
  fs.writeFileSync(fileOf(state, id), JSON.stringify(note), { mode: PRIVATE_FILE });
  keepNewest(storePath(state, FOLDER), MAX_NOTES);
}

export const hasNote = (state: string, id: string): boolean => fs.existsSync(fileOf(state, id));

/** Returns a note, once. */
export function takeNote(state: string, id: string): string | undefined {
  if (!isCommandId(id)) return undefined;
  const note = readRecord(fileOf(state, id));
  if (!note) return undefined;
  fs.rmSync(fileOf(state, id), { force: true });
  return typeof note.text === "string" ? firstBytes(note.text, MAX_NOTE_BYTES) : undefined;
}
