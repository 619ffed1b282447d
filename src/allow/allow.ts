// Lets the work that an event is about go on. `llm-stream-guard allow` and `/guard allow` both call this.
import { shortName } from "../events/descriptor.ts";
import type { AuditEntry } from "../events/events.ts";
import type { RunawayEvent } from "../events/kinds/host.ts";
import type { StuckEvent } from "../events/kinds/stuck.ts";
import { readAudit } from "../events/read-audit.ts";
import { listRuns } from "../runs/runs.ts";
import { allowedCommands, allowedEvents } from "../store/kinds.ts";
import { isAlive } from "../system/identity.ts";
import { printable } from "../util/printable.ts";

export interface AllowResult {
  isAllowed: boolean;
  /** Whole sentences, safe in a terminal or a chat. */
  message: string;
}

const refused = (message: string): AllowResult => ({ isAllowed: false, message });

function allowJob(
  state: string,
  { program, processId: pid, processStart: start, commandId }: RunawayEvent,
): AllowResult {
  const name = `${shortName(program)} (PID ${pid})`;
  if (!start || !commandId)
    return refused(`An earlier release recorded that event, without enough to identify ${name}.`);
  if (!isAlive({ pid, start })) return refused(`${name} has already ended.`);
  allowedCommands.write(state, commandId, { pid, start });
  const message =
    `Allowed ${name} and the rest of its command. The watchdog will not kill it, even if it uses up the memory or ` +
    "the disk. Its priority comes back if the system permits that, which usually takes root.";
  return { isAllowed: true, message };
}

function allowRun(state: string, { id, outcome, timedOut, run }: AuditEntry & StuckEvent): AllowResult {
  if (outcome !== "slowed" || !id) return refused("That event didn't slow a run. Give the id of one that did.");
  if (timedOut || (run && !listRuns(state).some((active) => active.id === run.id)))
    return refused("That run has already ended.");
  allowedEvents.write(state, id, {});
  return { isAllowed: true, message: "Allowed that run to go on at full speed. It will not be slowed again." };
}

function allowEntry(state: string, entry: AuditEntry): AllowResult {
  if (entry.event === "runaway") return allowJob(state, entry);
  if (entry.event === "stuck") return allowRun(state, entry);
  return refused(`That event is of the kind ${shortName(entry.event)}, which holds no work back.`);
}

/** `id` is an event's id, as a person typed or pasted it. Throws if the store can't be written. */
export async function allow(state: string, id: string): Promise<AllowResult> {
  // A notice has punctuation around the id, which is easily copied with it.
  const wanted = id.toLowerCase().replace(/^\W+|\W+$/g, "");
  let found: AuditEntry | undefined;
  await readAudit(state, (entry) => {
    if (entry.id === wanted) found = entry;
  });
  const result = found ? allowEntry(state, found) : refused(`The audit log has no event ${shortName(id)}.`);
  return { ...result, message: printable(result.message) };
}
