// The events of the guard itself.
import { type EventDescriptor, shortName } from "../descriptor.ts";

/** A part of the guard failed, and the work went on without it. */
export interface FaultEvent {
  event: "fault";
  part: string;
  cause: string;
}

export const fault: EventDescriptor<FaultEvent> = {
  sentence: ({ part, cause }) => `The guard had a fault in ${shortName(part)}: ${shortName(cause).replace(/\.$/, "")}`,
  counters: [{ name: "faults_total", help: "Failures of the guard itself, after which work went on unguarded." }],
  tables: { faults: { title: "Faults of the guard itself" } },
  total: ({ part }) => ({ table: "faults", row: part }),
};

/** What `alert test` sends. It is never written to the audit log. */
export const test: EventDescriptor<{ event: "test" }> = { sentence: () => "This is a test of the alert command" };
