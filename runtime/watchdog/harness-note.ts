// The gateway never sees the output of a harness's command on its way to the model, so a note goes into the output itself.
import fs from "node:fs";
import { orNothing } from "../../src/util/errors.ts";
import type { AgentProcess } from "../../src/watchdog/sample.ts";

const { O_WRONLY, O_APPEND, O_NONBLOCK, O_NOCTTY } = fs.constants;

/** Codex reads a pipe or a terminal, and Claude a file of its own. Any other file is the user's. */
const HARNESS_OUTPUT = /^pipe:|^\/dev\/pts\/|\/tasks\/[^/]+\.output$/;

/** Writes to the command's stderr, where there is a /proc. The event and the incident are there in any case. */
export function tellHarnessCommand(processes: AgentProcess[], commandId: string, note: string): void {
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
