// Every kind of event, by its name in the audit log. To add one, write its descriptor in kinds/ and list it here.
import { orNothing } from "../util/errors.ts";
import { printable } from "../util/printable.ts";
import { type EventDescriptor, type OwnerAdvice, shortName } from "./descriptor.ts";
import { cap } from "./kinds/cap.ts";
import { fault, test } from "./kinds/guard.ts";
import { crashLoop, fatal, redline, runaway, shortage } from "./kinds/host.ts";
import { outage } from "./kinds/outage.ts";
import { loop, recovered, silence } from "./kinds/reply.ts";
import { spend } from "./kinds/spend.ts";
import { stop } from "./kinds/stop.ts";
import { stuck } from "./kinds/stuck.ts";
import { sourceName, type WorkSource } from "./source.ts";

/** The report and the metrics follow this order. */
const KINDS = {
  loop,
  recovered,
  silence,
  stuck,
  spend,
  cap,
  runaway,
  "crash-loop": crashLoop,
  redline,
  shortage,
  fatal,
  outage,
  stop,
  fault,
  test,
};

export type AuditEvent = Parameters<(typeof KINDS)[keyof typeof KINDS]["sentence"]>[0];

/** Whose work an event is about, and how far its run had come. */
export interface EventContext extends WorkSource {
  run?: { id: string; steps: number; usd?: number };
}

/** An event as the audit log holds it. Entries of 0.1.0 have no id. */
export type AuditEntry = AuditEvent & EventContext & { version: 1; id?: string; time: string; pid: number };

export const DESCRIPTORS = new Map<string, EventDescriptor<AuditEvent>>(Object.entries(KINDS));

/** There is none for an event that only a later release knows. */
export const descriptorOf = ({ event }: AuditEvent): EventDescriptor<AuditEvent> | undefined => DESCRIPTORS.get(event);

export const tellsOwner = (event: AuditEvent): boolean => descriptorOf(event)?.tellsOwner?.(event) ?? false;

/** What happened, without a full stop. It never throws: a later release, or an editor, may have written the entry. */
export const whatHappened = (entry: AuditEntry): string =>
  orNothing(() => descriptorOf(entry)?.sentence(entry)) ?? `Recorded an event of the kind ${shortName(entry.event)}`;

/** Whose work it is about, unless its sentence says that. */
export const ownSourceOf = (entry: AuditEntry): string | undefined =>
  descriptorOf(entry)?.namesSource?.(entry) ? undefined : sourceName(entry);

/** What happened and to whose work, as one line that is safe in a terminal. */
export function sentenceOf(entry: AuditEntry): string {
  const source = ownSourceOf(entry);
  return printable(`${whatHappened(entry)}${source ? ` (${source})` : ""}.`);
}

export function adviceOf(entry: AuditEntry): OwnerAdvice[] | undefined {
  const advice = orNothing(() => descriptorOf(entry)?.advice?.(entry));
  return advice && [advice].flat();
}

/** The same for events that are the same trouble. */
export function troubleOf(entry: AuditEntry): string {
  const own = orNothing(() => descriptorOf(entry)?.trouble?.(entry));
  return [entry.event, own ?? ("outcome" in entry ? entry.outcome : ""), ownSourceOf(entry)].join(" ");
}

/** A person who is in a chat with the agent sees for themselves how its reply ends. */
export function goesToChat(entry: AuditEntry): boolean {
  const isUnattended = entry.job !== undefined || (entry.trigger ?? "person") !== "person";
  return tellsOwner(entry) && !descriptorOf(entry)?.skipsChat?.(entry, isUnattended);
}
