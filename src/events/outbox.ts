// The events on their way to the owner's chat. Any of the guard's processes adds to it, and the gateway takes from it.
import { outboxEntries } from "../store/kinds.ts";
import { orNothing } from "../util/errors.ts";
import type { AuditEntry } from "./events.ts";

const MAX_UNSTORED = 100;

export interface Outbox {
  add(entry: AuditEntry): void;
  /** Empties it. Oldest first. */
  takeAll(): AuditEntry[];
}

export function createOutbox(state: string): Outbox {
  // A full disk is among the things that the owner must hear of.
  const unstored: AuditEntry[] = [];
  return {
    add(entry) {
      try {
        outboxEntries.write(state, String(entry.id), { entry });
      } catch {
        if (unstored.push(entry) > MAX_UNSTORED) unstored.shift();
      }
    },
    takeAll() {
      const stored = (orNothing(() => outboxEntries.keys(state)) ?? []).flatMap(
        (key) => (orNothing(() => outboxEntries.take(state, key))?.entry as AuditEntry | undefined) ?? [],
      );
      return [...stored, ...unstored.splice(0)].sort((a, b) => Date.parse(a.time) - Date.parse(b.time));
    },
  };
}
