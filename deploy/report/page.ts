// The report as the terminal shows it.

import fs from "node:fs";
import type { ReportTable } from "../../src/events/descriptor.ts";
import type { Json } from "../../src/json/json.ts";
import { printable, size, withCommas } from "../../src/util/printable.ts";
import { sum } from "../../src/util/sum.ts";
import { block, paint } from "../terminal.ts";
import { AGENT_COLUMNS, DAY_COLUMNS, dayOf, TABLES, type Tally, type TallyRows, UNKNOWN } from "./tally.ts";

const DAYS_SHOWN = 14;
const SOURCES_SHOWN = 10;
const BAR_WIDTH = 8;

export const clockOf = (time: Date): string => `${dayOf(time)} ${time.toTimeString().slice(0, 5)}`;

/** How the summaries by agent and by day show an amount, and what they call its column. */
const summaryCell = (column: string, amount = 0): string => (column === "keptOutBytes" ? size : withCommas)(amount);
const summaryHeading = (column: string): string => (column === "keptOutBytes" ? "output" : column);

function byDay(days: TallyRows, since: Date, now: Date): string[] {
  if (Object.keys(days).length === 0) return [];
  const dates = Array.from({ length: DAYS_SHOWN }, (_, i) =>
    dayOf(new Date(now.getFullYear(), now.getMonth(), now.getDate() - i, 12)),
  );
  const shown = dates.filter((date) => date >= dayOf(since)).reverse();
  function bar(date: string, column: string): string {
    const amount = days[date]?.[column] ?? 0;
    const most = Math.max(1, ...shown.map((other) => days[other]?.[column] ?? 0));
    return amount > 0 ? `${"▇".repeat(Math.ceil((BAR_WIDTH * amount) / most))} ${summaryCell(column, amount)}` : "·";
  }
  const line = (first: string, cell: (column: string) => string): string =>
    (first.padEnd(14) + DAY_COLUMNS.map((column) => cell(column).padEnd(BAR_WIDTH + 12)).join("")).trimEnd();
  const rows = shown.map((date) => line(`  ${date}`, (column) => bar(date, column)));
  return ["", paint("bold", line("By day", summaryHeading)), ...rows];
}

/** Left out where no entry names its agent. */
function byAgent(agents: TallyRows): string[] {
  if (Object.keys(agents).every((name) => name === UNKNOWN)) return [];
  const rows = Object.entries(agents)
    .sort(([a], [b]) => Number(a === UNKNOWN) - Number(b === UNKNOWN) || a.localeCompare(b))
    .map(([name, row]) => [name, ...AGENT_COLUMNS.map((column) => summaryCell(column, row[column]))]);
  return block(["By agent", ...AGENT_COLUMNS.map(summaryHeading)], rows);
}

/** The jobs and chats in which the guard stepped in most often. */
function bySource(sources: TallyRows): string[] {
  const steps = (row: Record<string, number>): number =>
    sum(AGENT_COLUMNS, (column) => (column === "keptOutBytes" ? 0 : (row[column] ?? 0)));
  const rows = Object.entries(sources)
    .sort(([, a], [, b]) => steps(b) - steps(a) || (b.keptOutBytes ?? 0) - (a.keptOutBytes ?? 0))
    .slice(0, SOURCES_SHOWN)
    .map(([name, row]) => [name, ...AGENT_COLUMNS.map((column) => summaryCell(column, row[column]))]);
  return block(["By job or chat", ...AGENT_COLUMNS.map(summaryHeading)], rows);
}

/** One table's cells, largest row first. A column that has no caption for `observe` is left out there. */
function cellsOf(table: ReportTable, data: Json, isObserved: boolean) {
  const { columns, label, isSingleCount, format = withCommas, footer } = table;
  const mode = Number(isObserved);
  const shown = Object.entries(columns ?? {}).filter(([, caption]) => caption[mode]);
  const rows = Object.entries<Json>(isSingleCount ? (data > 0 ? { "": data } : {}) : data)
    .map(([name, row]) => ({ name, amounts: columns ? shown.map(([column]) => row[column]) : [row] }))
    .sort((a, b) => b.amounts[0] - a.amounts[0]);
  const total = sum(rows, ({ amounts }) => amounts[0]);
  return {
    headings: columns ? shown.map(([, caption]) => caption[mode] ?? "") : ["times"],
    rows: rows.map(({ name, amounts }) => [(label?.[mode] ?? "") + name, ...amounts.map((amount) => format(amount))]),
    footer: footer && total > 0 ? [paint("dim", `  ${footer(total)}`)] : [],
  };
}

/** What the guard did or, with `isObserved`, what it would have done. */
function modePage(tally: Tally, isObserved: boolean, since: Date, now: Date): string[] {
  const data = isObserved ? tally.observed : { ...tally, ...tally.done };
  const tables = [...TABLES].filter(([key]) => key in data);
  const blocks = [...new Set(tables.map(([, { title }]) => title))].flatMap((title) => {
    const parts = tables.flatMap(([key, table]) =>
      table.title === title ? cellsOf(table, data[key], isObserved) : [],
    );
    const rows = parts.flatMap((part) => part.rows);
    return [...block([title, ...(parts[0]?.headings ?? [])], rows), ...parts.flatMap(({ footer }) => footer)];
  });
  return [...blocks, ...byAgent(data.agents), ...bySource(data.sources), ...byDay(data.days, since, now)];
}

export function pageOf(tally: Tally, since: Date, now: Date): string[] {
  const observed = modePage(tally, true, since, now);
  const incidents = tally.incidents.flatMap(({ time, rule, program, file }) => [
    printable(`  ${clockOf(new Date(time))}  ${rule}${program ? `: ${program}` : ""}`),
    paint("dim", printable(`    ${file}${fs.existsSync(file) ? "" : " (removed since)"}`)),
  ]);
  return [
    ...modePage(tally, false, since, now),
    ...(observed.length > 0
      ? ["", paint("yellow", "In observe, nothing was changed. This is what would have happened:"), ...observed]
      : []),
    ...(incidents.length > 0 ? ["", paint("bold", "Latest incidents"), ...incidents] : []),
  ];
}
