// The gateway never sees the output of a harness's command on its way to the model, so a note goes into the output itself.
import fs from "node:fs";
import { orNothing } from "../../src/errors.ts";
import { isShell } from "../../src/watchdog/programs.ts";
import type { AgentProcess } from "../../src/watchdog/sample.ts";

const { O_WRONLY, O_APPEND, O_NONBLOCK, O_NOCTTY } = fs.constants;

/** Writes to the command's stderr, where there is a /proc. The event and the incident are there in any case. */
export function tellHarnessCommand(processes: AgentProcess[], commandId: string, note: string): void {
  const top = processes.find((process) => process.commandId === commandId && process.isHarnessChild);
  if (!top) return;
  orNothing(() => {
    const stderr = `/proc/${top.pid}/fd/2`;
    // A program that has taken its shell's place may have a file of the user's there.
    if (fs.statSync(stderr).isFile() && !isShell(top)) return;
    const descriptor = fs.openSync(stderr, O_WRONLY | O_APPEND | O_NONBLOCK | O_NOCTTY);
    try {
      fs.writeSync(descriptor, `\n${note.trim()}\n`);
    } finally {
      fs.closeSync(descriptor);
    }
  });
}
