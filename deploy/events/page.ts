// One event in full, as the terminal shows it.
import { type AuditEntry, descriptorOf, sentenceOf } from "../../src/events/events.ts";
import { type EventEvidence, fieldsOf } from "../../src/events/evidence.ts";
import { printable, printableJson } from "../../src/util/printable.ts";
import { clockOf } from "../report/page.ts";
import { paint } from "../terminal.ts";

export type FullEntry = AuditEntry & EventEvidence;

export const lineOf = (entry: AuditEntry): string =>
  `${paint("dim", clockOf(new Date(entry.time)))}  ${paint("cyan", printable(entry.id ?? ""))}  ${sentenceOf(entry)}`;

function fieldLines(entry: AuditEntry): string[] {
  const fields = fieldsOf(entry);
  const width = Math.max(...fields.map(([name]) => name.length));
  return fields.map(([name, text]) => printable(`  ${name.padEnd(width)}  ${text}`));
}

export function eventPage({ excerpt, setting, ...entry }: FullEntry, settingsFile: string): string[] {
  const part = (title: string, lines: string[]): string[] => ["", paint("bold", printable(title)), ...lines];
  const quoted = excerpt?.split("\n").map((line) => `  | ${printable(line.replaceAll("\t", "  "))}`) ?? [];
  const descriptor = descriptorOf(entry);
  const advice = [printableJson(setting ?? {}), descriptor?.passingCaveat?.(entry)].flatMap((line) =>
    line ? `  ${line}` : [],
  );
  return [
    lineOf(entry),
    ...part("Evidence", fieldLines(entry)),
    ...(excerpt ? part(descriptor?.excerpt?.title ?? "", quoted) : []),
    ...(setting ? part(`To let it pass, merge this into ${settingsFile}, where a list replaces a list`, advice) : []),
  ];
}
