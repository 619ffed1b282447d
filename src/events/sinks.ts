import { isPluginWanted } from "../openclaw/plugin.ts";
import type { Settings } from "../settings/schema.ts";
import { noteAlertResult } from "../store/alert-result.ts";
import { runDetached } from "../system/detached.ts";
import { orNothing } from "../util/errors.ts";
import { alertEnvironment, alertOf, failureOf, NOT_STARTED } from "./alert.ts";
import { createAlertLimit } from "./alert-limit.ts";
import { appendAudit } from "./audit.ts";
import { type AuditEntry, goesToChat, tellsOwner } from "./events.ts";
import { ALERT_PARTS } from "./kinds/guard.ts";
import type { Outbox } from "./outbox.ts";

/** A destination of events. If one throws, that is reported as a fault under its name, and the others still run. */
export interface Sink {
  name: string;
  take(entry: AuditEntry): void;
}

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
      if (failure) onFault(ALERT_PARTS.command, new Error(`${program} ${failure}`));
    }
    const child = runDetached(program, [...args, alertOf(entry, format)], alertEnvironment());
    if (child) failureOf(child).then(onExit);
    else onExit(NOT_STARTED);
  }
  return { name: ALERT_PARTS.command, take };
}

const chatSink = (state: string, settings: () => Settings, outbox: Outbox): Sink => ({
  name: ALERT_PARTS.chat,
  take(entry) {
    // Without the plugin nothing would empty the outbox, and a later install would deliver stale news.
    if (goesToChat(entry) && settings().alert.chat !== "none" && isPluginWanted(state)) outbox.add(entry);
  },
});

export const sinksFor = (state: string, settings: () => Settings, outbox: Outbox, onFault: OnFault): Sink[] => [
  { name: "the audit log", take: (entry) => appendAudit(state, entry) },
  chatSink(state, settings, outbox),
  alertSink(state, settings, onFault),
];
