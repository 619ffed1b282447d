import type { Settings } from "../settings/schema.ts";
import { noteAlertResult } from "../store/alert-result.ts";
import { runDetached } from "../system/detached.ts";
import { orNothing } from "../util/errors.ts";
import { alertEnvironment, alertOf, failureOf, NOT_STARTED } from "./alert.ts";
import { createAlertLimit } from "./alert-limit.ts";
import { appendAudit } from "./audit.ts";
import { type AuditEntry, tellsOwner } from "./events.ts";

/** A destination of events. If one throws, that is reported as a fault under its name, and the others still run. */
export interface Sink {
  name: string;
  take(entry: AuditEntry): void;
}

const ALERT = "the alert command";

/** Reports a failure that comes after `take` has returned. */
type OnFault = (name: string, error: unknown) => void;

function alertSink(state: string, settings: () => Settings, onFault: OnFault): Sink {
  const mayAlert = createAlertLimit(state);
  function take(entry: AuditEntry): void {
    if (!tellsOwner(entry)) return;
    const { command, format, perHour } = settings().alert;
    const [program, ...args] = command;
    if (!program || !mayAlert(entry.event, perHour, Date.now())) return;
    function onExit(failure: string | undefined): void {
      // If the store can't be written, the audit log's sink reports that.
      orNothing(() => noteAlertResult(state, "guard", command, failure));
      if (failure) onFault(ALERT, new Error(`${program} ${failure}`));
    }
    const child = runDetached(program, [...args, alertOf(entry, format)], alertEnvironment());
    if (child) failureOf(child).then(onExit);
    else onExit(NOT_STARTED);
  }
  return { name: ALERT, take };
}

export const sinksFor = (state: string, settings: () => Settings, onFault: OnFault): Sink[] => [
  { name: "the audit log", take: (entry) => appendAudit(state, entry) },
  alertSink(state, settings, onFault),
];
