// Adds up audit entries into the tables that the events' descriptors declare. `report --json` prints the result.
import type { ReportTable } from "../../src/events/descriptor.ts";
import { type AuditEntry, DESCRIPTORS, descriptorOf } from "../../src/events/events.ts";
import { sourceName } from "../../src/events/source.ts";
import type { Json } from "../../src/json/json.ts";

const INCIDENTS_SHOWN = 10;

/** Stands for an agent, a model or a tool that an entry doesn't name. */
export const UNKNOWN = "unknown";

export const TABLES = new Map([...DESCRIPTORS.values()].flatMap(({ tables = {} }) => Object.entries(tables)));

export const DAY_COLUMNS = ["loops", "keptOutBytes", "kills"];
export const AGENT_COLUMNS = ["loops", "stuck", "keptOutBytes", "contained", "kills"];

/** Amounts by the name of their row, and then by column. */
export type TallyRows = Record<string, Record<string, number>>;

/** The tables that are split by mode, each under its key, and the summaries. */
export type ModeTally = Record<string, Json> & { agents: TallyRows; sources: TallyRows; days: TallyRows };

/** The other tables stand at the top. `observed` is what the guard would have done, and `incidents` are newest first. */
export type Tally = Record<string, Json> & {
  done: ModeTally;
  observed: ModeTally;
  incidents: { time: string; rule: string; program?: string; file: string }[];
};

/** The names of rows come from outside, and must not meet a prototype's. */
const noRows = (): TallyRows => Object.create(null);

function emptyTables(isWanted: (table: ReportTable) => unknown): Record<string, Json> {
  const wanted = [...TABLES].filter(([, table]) => isWanted(table));
  return Object.fromEntries(wanted.map(([key, { isSingleCount }]) => [key, isSingleCount ? 0 : noRows()]));
}

export function emptyTally(): Tally {
  const ofMode = (): ModeTally => ({
    ...emptyTables((table) => table.isSplitByMode),
    agents: noRows(),
    sources: noRows(),
    days: noRows(),
  });
  return { done: ofMode(), observed: ofMode(), ...emptyTables((table) => !table.isSplitByMode), incidents: [] };
}

/** The local date, as 2026-01-31. */
export const dayOf = (time: Date): string =>
  new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);

function addCell(rows: TallyRows, name: string, columns: string[], column: string, amount: number): void {
  if (!columns.includes(column)) return;
  rows[name] ??= Object.fromEntries(columns.map((each) => [each, 0]));
  rows[name][column] = (rows[name][column] ?? 0) + amount;
}

export function addEntry(tally: Tally, entry: AuditEntry): void {
  const { time, event, agent, outcome, rule, program, incident }: Json = entry;
  if (incident)
    tally.incidents = [{ time, rule: rule ?? event, program, file: incident }, ...tally.incidents].slice(
      0,
      INCIDENTS_SHOWN,
    );
  const total = descriptorOf(entry)?.total?.(entry);
  if (!total) return;
  const { table: key, column = "", amount = 1, summary = "" } = total;
  const { isSplitByMode, isSingleCount, columns } = TABLES.get(key) ?? {};
  const row = total.row ?? UNKNOWN;
  const ofMode = outcome === "observed" ? tally.observed : tally.done;
  const tables = isSplitByMode ? ofMode : tally;
  if (isSingleCount) tables[key] += amount;
  else if (columns) addCell(tables[key], row, Object.keys(columns), column, amount);
  else tables[key][row] = (tables[key][row] ?? 0) + amount;
  addCell(ofMode.agents, agent ?? UNKNOWN, AGENT_COLUMNS, summary, amount);
  const source = entry.session && sourceName(entry);
  if (source) addCell(ofMode.sources, source, AGENT_COLUMNS, summary, amount);
  addCell(ofMode.days, dayOf(new Date(time)), DAY_COLUMNS, summary, amount);
}
