import type { Settings } from "../settings/schema.ts";
import { noteAlertResult } from "../store/alert-result.ts";
import { runDetached } from "../system/detached.ts";
import { orNothing } from "../util/errors.ts";
import { alertEnvironment, alertOf, failureOf, NOT_STARTED } from "./alert.ts";
import { createAlertLimit, deservesAlert } from "./alert-limit.ts";
import { appendAudit } from "./audit.ts";
import type { AuditEntry } from "./types.ts";

/** Where events go. One that throws is told of by its name, and the others still get the event. */
export interface Sink {
  name: string;
  take(entry: AuditEntry): void;
}

const ALERT = "the alert command";

/** For a failure that shows only after `take` has returned. */
type OnFault = (name: string, error: unknown) => void;

function alertSink(state: string, settings: () => Settings, onFault: OnFault): Sink {
  const mayAlert = createAlertLimit(state);
  function take(entry: AuditEntry): void {
    if (!deservesAlert(entry)) return;
    const { command, format, perHour } = settings().alert;
    const [program, ...args] = command;
    if (!program || !mayAlert(entry.event, perHour, Date.now())) return;
    function ended(failure: string | undefined): void {
      // A store that can't be written is told of by the audit log's sink.
      orNothing(() => noteAlertResult(state, "guard", command, failure));
      if (failure) onFault(ALERT, new Error(`${program} ${failure}`));
    }
    const child = runDetached(program, [...args, alertOf(entry, format)], alertEnvironment());
    if (child) failureOf(child).then(ended);
    else ended(NOT_STARTED);
  }
  return { name: ALERT, take };
}

export const sinksFor = (state: string, settings: () => Settings, onFault: OnFault): Sink[] => [
  { name: "the audit log", take: (entry) => appendAudit(state, entry) },
  alertSink(state, settings, onFault),
];
