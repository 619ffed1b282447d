// The report as the terminal shows it.

import fs from "node:fs";
import { printable, size, withCommas } from "../../src/util/printable.ts";
import { sum } from "../../src/util/sum.ts";
import { paint } from "../terminal.ts";
import { type Day, type Deeds, dayOf, type Tally, UNKNOWN } from "./tally.ts";

const DAYS_SHOWN = 14;
const BAR_WIDTH = 8;
/** A common rule of thumb for English and code. */
const BYTES_PER_TOKEN = 4;

export const clockOf = (time: Date): string => `${dayOf(time)} ${time.toTimeString().slice(0, 5)}`;

/** A heading over rows, with the first column to the left and the others to the right. Nothing without rows. */
function block(heading: string[], rows: string[][]): string[] {
  const all = [heading, ...rows.map(([name = "", ...rest]) => [`  ${printable(name)}`, ...rest])];
  const widths = all.reduce<number[]>((most, row) => row.map((cell, i) => Math.max(cell.length, most[i] ?? 0)), []);
  const [top = "", ...lines] = all.map((row) =>
    row
      .map((cell, i) => (i === 0 ? cell.padEnd(Math.max(widths[0] ?? 0, 36)) : cell.padStart(widths[i] ?? 0)))
      .join("  ")
      .trimEnd(),
  );
  return rows.length > 0 ? ["", paint("bold", top), ...lines] : [];
}

const largestFirst = <Row>(rows: Record<string, Row>, amount: (row: Row) => number): [string, Row][] =>
  Object.entries(rows).sort(([, a], [, b]) => amount(b) - amount(a));

const counted = (counts: Record<string, number>, label: (name: string) => string): string[][] =>
  largestFirst(counts, Number).map(([name, times]) => [label(name), withCommas(times)]);

function bars(days: Deeds["days"], since: Date, now: Date): string[] {
  if (Object.keys(days).length === 0) return [];
  const dates = Array.from({ length: DAYS_SHOWN }, (_, i) =>
    dayOf(new Date(now.getFullYear(), now.getMonth(), now.getDate() - i, 12)),
  );
  const shown = dates.filter((date) => date >= dayOf(since)).reverse();
  const cell = (date: string, key: keyof Day, format: (amount: number) => string): string => {
    const amount = days[date]?.[key] ?? 0;
    const most = Math.max(1, ...shown.map((other) => days[other]?.[key] ?? 0));
    const bar = "▇".repeat(Math.ceil((BAR_WIDTH * Math.max(0, amount)) / most));
    return (amount === 0 ? "·" : `${bar} ${format(amount)}`).padEnd(BAR_WIDTH + 12);
  };
  const heading = `${"By day".padEnd(14)}${"loops".padEnd(BAR_WIDTH + 12)}${"output".padEnd(BAR_WIDTH + 12)}kills`;
  const rows = shown.map((date) =>
    `  ${date}  ${cell(date, "loops", withCommas)}${cell(date, "keptOutBytes", size)}${cell(date, "kills", withCommas)}`.trimEnd(),
  );
  return ["", paint("bold", heading), ...rows];
}

/** Nothing where no entry names its agent. */
function byAgent(agents: Deeds["agents"]): string[] {
  if (Object.keys(agents).every((name) => name === UNKNOWN)) return [];
  const rows = Object.entries(agents).sort(
    ([a], [b]) => Number(a === UNKNOWN) - Number(b === UNKNOWN) || a.localeCompare(b),
  );
  return block(
    ["By agent", "loops", "stuck", "output", "contained", "kills"],
    rows.map(([name, { loops, stuck, keptOutBytes, contained, kills }]) => [
      name,
      ...[loops, stuck].map(withCommas),
      size(keptOutBytes),
      ...[contained, kills].map(withCommas),
    ]),
  );
}

function deedsPage(deeds: Deeds, isObserved: boolean, host: string[][] = []): string[] {
  const { loops, output, kills, contained, crashLoops } = deeds;
  const bytes = sum(Object.values(output), (row) => row.keptOutBytes);
  const estimate = `  Estimate: ${withCommas(Math.round(bytes / BYTES_PER_TOKEN))} tokens, at ${BYTES_PER_TOKEN} bytes each.`;
  const killed = counted(kills, (rule) => `${isObserved ? "would kill" : "killed"}: ${rule}`);
  const slowed = counted(contained, (rule) => `${isObserved ? "would contain" : "contained"}: ${rule}`);
  const crashed = crashLoops > 0 ? [["crash loop", withCommas(crashLoops)]] : [];
  const columns = isObserved ? 2 : 3;
  return [
    ...block(
      ["Looping replies, by model", isObserved ? "would cut" : "cut", "recovered"].slice(0, columns),
      largestFirst(loops, ({ cut }) => cut).map(([model, row]) =>
        [model, withCommas(row.cut), withCommas(row.recovered)].slice(0, columns),
      ),
    ),
    ...block(
      ["Stuck runs, by model", isObserved ? "found" : "warned", "ended"].slice(0, columns),
      largestFirst(deeds.stuck, ({ warned }) => warned).map(([model, row]) =>
        [model, withCommas(row.warned), withCommas(row.ended)].slice(0, columns),
      ),
    ),
    ...block(
      ["Output, by tool", isObserved ? "would keep out" : "kept out of the context"],
      largestFirst(output, (row) => row.keptOutBytes).map(([tool, row]) => [tool, size(row.keptOutBytes)]),
    ),
    ...(bytes > 0 ? [paint("dim", estimate)] : []),
    ...block(["The host", "times"], [...killed, ...slowed, ...crashed, ...host]),
    ...byAgent(deeds.agents),
  ];
}

export function pageOf(tally: Tally, since: Date, now: Date): string[] {
  const host = [
    ...counted(tally.spared, (rule) => `reported, not killed: ${rule}`),
    ...counted(tally.redlines, (resource) => `redline: ${resource}`),
    ...counted(tally.fatalErrors, (reason) => `fatal error: ${reason}`),
  ];
  const observed = [...deedsPage(tally.observed, true), ...bars(tally.observed.days, since, now)];
  const incidents = tally.incidents.flatMap(({ time, rule, program, file }) => [
    printable(`  ${clockOf(new Date(time))}  ${rule}${program ? `: ${program}` : ""}`),
    paint("dim", printable(`    ${file}${fs.existsSync(file) ? "" : " (removed since)"}`)),
  ]);
  return [
    ...deedsPage(tally.done, false, host),
    ...block(["Runs that only waited, by model", "times"], counted(tally.waiting, String)),
    ...bars(tally.done.days, since, now),
    ...(observed.length > 0
      ? ["", paint("yellow", "In observe, nothing was changed. This is what would have happened:"), ...observed]
      : []),
    ...block(["Faults of the guard itself", "times"], counted(tally.faults, String)),
    ...(incidents.length > 0 ? ["", paint("bold", "Latest incidents"), ...incidents] : []),
  ];
}
