// Records one command for the watchdog, and adds the watchdog's notes to its output.

import { LRUCache } from "lru-cache";
import { listOf, tryParse } from "../../../src/json/json.ts";
import { commandIn } from "../../../src/openclaw/exec.ts";
import { type CommandRecord, containedNoteId, MAX_NOTE_BYTES, takeNote } from "../../../src/store/commands.ts";
import { commands, notes } from "../../../src/store/kinds.ts";
import { firstBytes } from "../../../src/truncate/bytes.ts";
import { hasBackgroundJob } from "../../../src/watchdog/programs.ts";
import type { Context } from "../../context/context.ts";
import type { Runtime } from "../runtime.ts";
import type { Deliver } from "./output.ts";

/** Output is noted at most this often. */
const PRINTED_EVERY_MS = 250;
const NOTE_EVERY_MS = 1000;
/** `timeout`'s status, and a shell's for HUP, INT, KILL and TERM. */
const KILLED_CODES = [124, 129, 130, 137, 143];
const MAX_PIPED_NOTES = 200;

export interface CommandWatch {
  /** Not every patch learns the PID or the exit status, so these two may never be called. */
  started(pid: number | undefined): void;
  exited(code: unknown, signal: unknown): void;
  printed(): void;
  /** Whether the watchdog has killed some of it. */
  wasKilled(): boolean;
  /** Delivers the watchdog's notes. */
  end(): void;
}

interface WatchOptions {
  commandId: string;
  script: string;
  /** When the model may first read its output. Missing if a program may parse the output, which a note would break. */
  readAfterMs?: number;
  deliver: Deliver;
}

/** Notes that the watchdog could not store, and sent through its stderr. */
const piped = new LRUCache<string, string>({ max: MAX_PIPED_NOTES });

export function receiveNote(json: string): void {
  const [id, text] = listOf(tryParse(json));
  if (typeof text === "string") piped.set(id, firstBytes(text, MAX_NOTE_BYTES));
}

export function watchCommand(runtime: Runtime, context: Context, options: WatchOptions): CommandWatch {
  const { commandId, script, readAfterMs, deliver } = options;
  const { state } = context;
  const isWatched = context.mode(context.settings().watchdog.mode) !== "off";
  let record: CommandRecord | undefined;
  let printedAt = Number.NEGATIVE_INFINITY;
  let timer: NodeJS.Timeout | undefined;

  function deliverNote(id: string, prefix = ""): void {
    runtime.failOpen("the watchdog's note", () => {
      const note = piped.get(id) ?? takeNote(state, id);
      piped.delete(id);
      if (note) deliver(Buffer.from(`\n\n${prefix}${note.trim()}\n`));
    });
  }

  function checkIn(ms: number): void {
    timer = setTimeout(() => {
      deliverNote(containedNoteId(commandId));
      checkIn(NOTE_EVERY_MS);
    }, ms).unref();
  }
  if (isWatched && readAfterMs !== undefined) checkIn(readAfterMs);

  return {
    started(pid) {
      if (!isWatched || !pid) return;
      const begun = { pid, startedAt: Date.now(), hasBackgroundJob: hasBackgroundJob(commandIn(script)) };
      commands.write(state, commandId, begun);
      record = begun;
    },
    exited(code, signal) {
      if (!record || !(signal || KILLED_CODES.includes(Number(code)))) return;
      record.wasKilled = true;
      commands.write(state, commandId, record);
    },
    wasKilled: () => piped.has(commandId) || notes.read(state, commandId) !== undefined,
    printed() {
      if (!record || performance.now() - printedAt < PRINTED_EVERY_MS) return;
      printedAt = performance.now();
      commands.touch(state, commandId);
    },
    end() {
      clearTimeout(timer);
      if (readAfterMs !== undefined) deliverNote(containedNoteId(commandId));
      // When OpenClaw itself cuts a long result, it keeps the end only if that mentions an error.
      deliverNote(commandId, "error: ");
      if (record && !record.wasKilled) commands.remove(state, commandId);
    },
  };
}
