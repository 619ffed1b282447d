// The events of the guard itself.
import { type EventDescriptor, shortName } from "../descriptor.ts";

/** A part of the guard failed, and the work went on without it. */
export interface FaultEvent {
  event: "fault";
  part: string;
  cause: string;
}

/** The two ways to tell the owner. A fault in one of them is not told, since that would set off the next. */
export const ALERT_PARTS = { command: "the alert command", chat: "the messages to the owner" };

export const fault: EventDescriptor<FaultEvent> = {
  sentence: ({ part, cause }) => `The guard had a fault in ${shortName(part)}: ${shortName(cause).replace(/\.$/, "")}`,
  tellsOwner: ({ part }) => !Object.values(ALERT_PARTS).includes(part),
  trouble: ({ part }) => part,
  advice: () => ({ to: "see what still holds", command: "status" }),
  counters: [{ name: "faults_total", help: "Failures of the guard itself, after which work went on unguarded." }],
  tables: { faults: { title: "Faults of the guard itself" } },
  total: ({ part }) => ({ table: "faults", row: part }),
};

/** What `alert test` sends. It is never written to the audit log. */
export const test: EventDescriptor<{ event: "test" }> = {
  sentence: () => "This is a test of the alerts",
  advice: () => [],
};
