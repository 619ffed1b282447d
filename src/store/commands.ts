// What the gateway and the watchdog tell each other about the agent's commands.
import { type Caller, callerOf } from "../openclaw/caller.ts";
import { firstBytes } from "../truncate/bytes.ts";
import { callers, commands, notes } from "./kinds.ts";

export type CommandRecord = Parameters<typeof commands.write>[2];
export type KnownCommand = CommandRecord & { printedAt: number };
export type CallerRecord = Caller & { command?: string; log?: string };

export function readCommand(state: string, commandId: string): KnownCommand | undefined {
  const record = commands.read(state, commandId);
  return record && { ...record, printedAt: commands.changedAt(state, commandId) ?? 0 };
}

/** The commands of Codex and the Claude CLI are named `ID-PID`, and share the record of that program. */
export function readCaller(state: string, commandId: string): CallerRecord {
  const { agent, session, command, log } = callers.read(state, commandId.replace(/-\d+$/, "")) ?? {};
  return { ...callerOf(agent, session), command, log };
}

/** Half of a result's default tail, so that a note is never cut and the command's last lines still show. */
export const MAX_NOTE_BYTES = 1024;
/** The prefix of a line on the watchdog's stderr that carries a note which could not be stored. */
export const NOTE_LINE = "LLM Stream Guard note: ";

/** The note about a kill has the command's id. This is the id of the note about containing it. */
export const containedNoteId = (commandId: string): string => `${commandId}-contained`;

export const leaveNote = (state: string, id: string, text: string): void =>
  notes.write(state, id, { text: firstBytes(text, MAX_NOTE_BYTES) });

export function takeNote(state: string, id: string): string | undefined {
  const note = notes.take(state, id);
  return note && firstBytes(note.text, MAX_NOTE_BYTES);
}
