// Every kind of event, by its name in the audit log. To add one, write its descriptor in kinds/ and list it here.
import type { Caller } from "../openclaw/caller.ts";
import { orNothing } from "../util/errors.ts";
import { printable } from "../util/printable.ts";
import { type EventDescriptor, shortName } from "./descriptor.ts";
import { cap } from "./kinds/cap.ts";
import { fault, test } from "./kinds/guard.ts";
import { crashLoop, fatal, redline, runaway } from "./kinds/host.ts";
import { loop, recovered, silence } from "./kinds/reply.ts";
import { spend } from "./kinds/spend.ts";
import { stuck } from "./kinds/stuck.ts";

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
  fatal,
  fault,
  test,
};

export type AuditEvent = Parameters<(typeof KINDS)[keyof typeof KINDS]["sentence"]>[0];

/** An event as the audit log holds it. Entries of 0.1.0 have no id. */
export type AuditEntry = AuditEvent & Caller & { version: 1; id?: string; time: string; pid: number };

export const DESCRIPTORS = new Map<string, EventDescriptor<AuditEvent>>(Object.entries(KINDS));

/** There is none for an event that only a later release knows. */
export const descriptorOf = ({ event }: AuditEvent): EventDescriptor<AuditEvent> | undefined => DESCRIPTORS.get(event);

export const tellsOwner = (event: AuditEvent): boolean => descriptorOf(event)?.tellsOwner?.(event) ?? false;

/** One line that is safe in a terminal. It never throws: a later release, or an editor, may have written the entry. */
export function sentenceOf(entry: AuditEntry): string {
  const what =
    orNothing(() => descriptorOf(entry)?.sentence(entry)) ?? `Recorded an event of the kind ${shortName(entry.event)}`;
  const whose = (["agent", "session"] as const).flatMap((key) => (entry[key] ? `${key} ${shortName(entry[key])}` : []));
  return printable(`${what}${whose.length > 0 ? ` (${whose.join(", ")})` : ""}.`);
}
