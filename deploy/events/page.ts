// One event in full, as the terminal shows it.
import fs from "node:fs";
import { type AuditEntry, descriptorOf, sentenceOf } from "../../src/events/events.ts";
import type { Json } from "../../src/json/json.ts";
import { printable, printableJson } from "../../src/util/printable.ts";
import { clockOf } from "../report/page.ts";
import { paint } from "../terminal.ts";

export type FullEntry = AuditEntry & { excerpt?: string; setting?: Json };

const PATH_FIELDS = ["file", "log", "incident"];

export const lineOf = (entry: AuditEntry): string =>
  `${paint("dim", clockOf(new Date(entry.time)))}  ${paint("cyan", printable(entry.id ?? ""))}  ${sentenceOf(entry)}`;

function fieldLines(fields: Record<string, unknown>): string[] {
  const width = Math.max(...Object.keys(fields).map(({ length }) => length));
  return Object.entries(fields).map(([name, value]) => {
    const isGone = PATH_FIELDS.includes(name) && !fs.existsSync(String(value));
    const text = typeof value === "string" ? value : JSON.stringify(value);
    return printable(`  ${name.padEnd(width)}  ${text}${isGone ? " (not there now)" : ""}`);
  });
}

export function eventPage({ excerpt, setting, ...entry }: FullEntry, settingsFile: string): string[] {
  const { version: _, id: __, ...fields } = entry;
  const part = (title: string, lines: string[]): string[] => ["", paint("bold", printable(title)), ...lines];
  const quoted = excerpt?.split("\n").map((line) => `  | ${printable(line.replaceAll("\t", "  "))}`) ?? [];
  const descriptor = descriptorOf(entry);
  const advice = [printableJson(setting ?? {}), descriptor?.passingCaveat?.(entry)].flatMap((line) =>
    line ? `  ${line}` : [],
  );
  return [
    lineOf(entry),
    ...part("Evidence", fieldLines(fields)),
    ...(excerpt ? part(descriptor?.excerpt?.title ?? "", quoted) : []),
    ...(setting ? part(`To let it pass, merge this into ${settingsFile}, where a list replaces a list`, advice) : []),
  ];
}
