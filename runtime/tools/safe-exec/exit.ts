// How a run is reported: the exit code, and what has to be said besides the output.
import fs from "node:fs";
import os from "node:os";
import { codeOf, messageOf } from "../../../src/util/errors.ts";
import { printable, shellWord } from "../../../src/util/printable.ts";
import type { ExecRequest } from "./request.ts";
import type { RunResult } from "./run.ts";

export interface Exit {
  exitCode: number;
  notes: string[];
}

/** The codes of GNU timeout and of the shells. */
const TIMED_OUT = 124;
const CANNOT_RUN = 126;
const NOT_FOUND = 127;
const SIGNALLED = 128;
const MAX_NAME_CHARS = 200;

export function exitFor({ code, signal, survivors, isOutputHeld }: RunResult, { timeoutSeconds }: ExecRequest): Exit {
  if (survivors) {
    const result =
      survivors.length > 0
        ? `${survivors.length} of its processes could not be ended, such as PID ${survivors[0]}`
        : "the command and its children were ended";
    const note = `timed out after ${timeoutSeconds} s; ${result}. Raise --timeout to give it longer`;
    return { exitCode: TIMED_OUT, notes: [note] };
  }
  const held = "a process is still running in the background, and its further output is discarded";
  const notes = isOutputHeld ? [`${held}. Redirect it to a file to keep it`] : [];
  if (!signal) return { exitCode: code ?? 0, notes };
  notes.push(`the command was ended by ${signal}`);
  return { exitCode: SIGNALLED + os.constants.signals[signal], notes };
}

export function failureToStart(error: unknown, { command }: ExecRequest): { exitCode: number; message: string } {
  const name = printable(command.slice(0, MAX_NAME_CHARS));
  if (codeOf(error) !== "ENOENT") {
    const cause =
      codeOf(error) === "EACCES" ? "it is not an executable file, or permission is denied" : messageOf(error);
    return { exitCode: CANNOT_RUN, message: `can't run ${name}: ${printable(cause)}` };
  }
  if (command.includes("/") && fs.existsSync(command)) {
    const cause = "its interpreter was not found. Check its #! line, also for a Windows line ending";
    return { exitCode: NOT_FOUND, message: `can't run ${name}: ${cause}` };
  }
  const isForShell = /[\s|&;<>=$*]|^(cd|export|source)$/.test(command);
  const line = name === command && !/^\w+(=\S*)?$/.test(command) ? shellWord(command) : "'...'";
  const hint = isForShell ? `. There is no shell here; for one, run: safe_exec sh -c ${line}` : "";
  return { exitCode: NOT_FOUND, message: `${name}: command not found${hint}` };
}
