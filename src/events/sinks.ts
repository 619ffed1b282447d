import { HANDLER_VARIABLE } from "../settings/environment.ts";
import type { Settings } from "../settings/schema.ts";
import { withoutMarks } from "../store/mark.ts";
import { runDetached } from "../system/detached.ts";
import { createAlertLimit, deservesAlert } from "./alert-limit.ts";
import { appendAudit } from "./audit.ts";
import type { AuditEntry } from "./types.ts";

/** Where events go. One that throws is told of by its name, and the others still get the event. */
export interface Sink {
  name: string;
  take(entry: AuditEntry): void;
}

function alertSink(state: string, settings: () => Settings): Sink {
  const mayAlert = createAlertLimit(state);
  function take(entry: AuditEntry): void {
    if (!deservesAlert(entry)) return;
    const { command, perHour } = settings().alert;
    const [program, ...args] = command;
    if (!program || !mayAlert(entry.event, perHour, Date.now())) return;
    // An `openclaw message send` that fails is no death of the gateway.
    const { [HANDLER_VARIABLE]: _, ...env } = withoutMarks(process.env);
    if (!runDetached(program, [...args, JSON.stringify(entry)], env))
      throw new Error(`${program} could not be started`);
  }
  return { name: "the alert command", take };
}

export const sinksFor = (state: string, settings: () => Settings): Sink[] => [
  { name: "the audit log", take: (entry) => appendAudit(state, entry) },
  alertSink(state, settings),
];
