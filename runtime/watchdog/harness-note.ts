// Codex and the Claude CLI read a command's output themselves, so a note for the model is written into that output.
import fs from "node:fs";
import { orNothing } from "../../src/util/errors.ts";
import type { AgentProcess } from "../../src/watchdog/sample.ts";

const { O_WRONLY, O_APPEND, O_NONBLOCK, O_NOCTTY } = fs.constants;

/** Codex reads a pipe or a terminal, and the Claude CLI a file in its tasks folder. Any other file is the user's. */
const HARNESS_OUTPUT = /^pipe:|^\/dev\/pts\/|\/tasks\/[^/]+\.output$/;

/** Appends the note to the command's stderr, through /proc. If that fails, the event and the incident remain. */
export function writeHarnessNote(processes: AgentProcess[], commandId: string, note: string): void {
  const top = processes.find((process) => process.commandId === commandId && process.isHarnessChild);
  if (!top) return;
  orNothing(() => {
    const stderr = `/proc/${top.pid}/fd/2`;
    if (!HARNESS_OUTPUT.test(fs.readlinkSync(stderr))) return;
    const descriptor = fs.openSync(stderr, O_WRONLY | O_APPEND | O_NONBLOCK | O_NOCTTY);
    try {
      fs.writeSync(descriptor, `\n${note.trim()}\n`);
    } finally {
      fs.closeSync(descriptor);
    }
  });
}
