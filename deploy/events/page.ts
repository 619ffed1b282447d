// One event in full, as the terminal shows it.
import fs from "node:fs";
import { sentenceOf } from "../../src/events/sentence.ts";
import type { AuditEntry } from "../../src/events/types.ts";
import type { Json } from "../../src/json/json.ts";
import { STOCK_COMMAND_BYTES } from "../../src/openclaw/exec.ts";
import { printable, printableJson, withCommas } from "../../src/util/printable.ts";
import { clockOf } from "../report/page.ts";
import { paint } from "../terminal.ts";

export type FullEntry = AuditEntry & { excerpt?: string; setting?: Json };

const FILES = ["file", "log", "incident"];

const EXCERPTS: Record<string, string> = { loop: "The end of the loop", cap: "From the middle of the output" };

export const lineOf = (entry: AuditEntry): string =>
  `${paint("dim", clockOf(new Date(entry.time)))}  ${paint("cyan", printable(entry.id ?? ""))}  ${sentenceOf(entry)}`;

function fieldLines(fields: Record<string, unknown>): string[] {
  const width = Math.max(...Object.keys(fields).map(({ length }) => length));
  return Object.entries(fields).map(([name, value]) => {
    const isGone = FILES.includes(name) && !fs.existsSync(String(value));
    const text = typeof value === "string" ? value : JSON.stringify(value);
    return printable(`  ${name.padEnd(width)}  ${text}${isGone ? " (not there now)" : ""}`);
  });
}

export function eventPage({ excerpt, setting, ...entry }: FullEntry, settingsFile: string): string[] {
  const { version: _, id: __, ...fields } = entry;
  const part = (title: string, lines: string[]): string[] => ["", paint("bold", printable(title)), ...lines];
  const quoted = excerpt?.split("\n").map((line) => `  | ${printable(line.replaceAll("\t", "  "))}`) ?? [];
  const isOverStock = entry.event === "cap" && entry.tier === "process" && entry.bytes > STOCK_COMMAND_BYTES;
  const advice = [
    `  ${printableJson(setting ?? {})}`,
    ...(isOverStock
      ? [`  The gateway itself passes on about ${withCommas(STOCK_COMMAND_BYTES)} bytes of it at most.`]
      : []),
  ];
  return [
    lineOf(entry),
    ...part("Evidence", fieldLines(fields)),
    ...(excerpt ? part(EXCERPTS[entry.event] ?? "The end of its output", quoted) : []),
    ...(setting ? part(`To let it pass, merge this into ${settingsFile}, where a list replaces a list`, advice) : []),
  ];
}
