import { createAlertLimit, deservesAlert } from "../../src/events/alert-limit.ts";
import type { AuditEntry } from "../../src/events/types.ts";
import { HANDLER_VARIABLE } from "../../src/settings/error-handler.ts";
import type { Settings } from "../../src/settings/schema.ts";
import { runDetached } from "./detached.ts";

/** Makes a function that runs the alert command for an entry that calls for it. It throws if the command can't start. */
export function createAlert(state: string, settings: () => Settings): (entry: AuditEntry) => void {
  const mayAlert = createAlertLimit(state);
  return (entry) => {
    if (!deservesAlert(entry)) return;
    const { command, perHour } = settings().alert;
    const [program, ...args] = command;
    if (!program || !mayAlert(entry.event, perHour, Date.now())) return;
    // An `openclaw message send` that fails is no death of the gateway.
    const { [HANDLER_VARIABLE]: _, ...env } = process.env;
    if (!runDetached(program, [...args, JSON.stringify(entry)], env))
      throw new Error(`${program} could not be started`);
  };
}
