// The rows of a day's ledger, and their form in a file.
import { type Json, listOf, tryParse } from "../../json/json.ts";
import type { Trigger } from "../../openclaw/caller.ts";
import { addSpend, byWeight, SPEND_FIELDS, type Spend } from "./amounts.ts";

/** What spend is kept by. What is not known is an empty string. */
export interface LedgerKey {
  agent: string;
  session: string;
  /** As `provider/id`. */
  model: string;
  trigger: Trigger;
  /** The unattended source that it counts towards, such as `cron:ID`. A person's work has none. See sources.ts. */
  source: string;
  /** For a subagent: the session at the top of its tree. */
  startedBy: string;
  /** It was read from the gateway's sessions. It counts towards what is usual, and towards no notice or limit. */
  isImported?: boolean;
}

export interface LedgerRow extends LedgerKey {
  /** The name of the source's job. */
  job: string;
  /** The most requests that one session made within an hour. */
  busiestHour: number;
  spend: Spend;
}

export interface LedgerFile {
  rows: LedgerRow[];
  /** The files whose rows have been added to this one, and which may not have been removed yet. */
  merged: string[];
}

const idOf = ({ agent, session, model, trigger, source, startedBy, isImported }: LedgerKey): string =>
  `${agent}\n${session}\n${model}\n${trigger}\n${source}\n${startedBy}\n${isImported ?? false}`;

/** Adds a row to the one with the same key. It keeps no reference to `row`. */
export function addRow(rows: Map<string, LedgerRow>, row: LedgerRow): void {
  const id = idOf(row);
  const known = rows.get(id);
  if (!known) return void rows.set(id, { ...row, spend: { ...row.spend } });
  addSpend(known.spend, row.spend);
  known.job = row.job || known.job;
  known.busiestHour = Math.max(known.busiestHour, row.busiestHour);
}

export function joinRows(rows: Iterable<LedgerRow>): Map<string, LedgerRow> {
  const joined = new Map<string, LedgerRow>();
  for (const row of rows) addRow(joined, row);
  return joined;
}

/** What the lighter rows give up, step by step, and how many times `keep` rows are spared each step. */
const FOLDS: [Partial<LedgerRow>, number][] = [
  [{ session: "", startedBy: "" }, 1],
  [{ session: "", startedBy: "", source: "", job: "" }, 10],
  [{ session: "", startedBy: "", source: "", job: "", model: "", agent: "" }, 12],
];

/** The same totals in at most 12 times `keep` rows, plus two for each trigger. The heaviest `keep` stay whole. */
export function foldRows(rows: Iterable<LedgerRow>, keep: number): LedgerRow[] {
  let folded = [...joinRows(rows).values()];
  for (const [blank, times] of FOLDS) {
    if (folded.length <= keep * times) break;
    folded.sort((a, b) => byWeight(a.spend, b.spend));
    folded = [...joinRows(folded.map((row, place) => (place < keep * times ? row : { ...row, ...blank }))).values()];
  }
  return folded;
}

const TEXT_COLUMNS = ["agent", "session", "model", "trigger", "source", "startedBy", "job"] as const;

export function formatLedger({ rows, merged }: LedgerFile): string {
  const cellsOf = (row: LedgerRow): unknown[] => [
    ...TEXT_COLUMNS.map((column) => row[column]),
    Number(row.isImported ?? false),
    row.busiestHour,
    ...SPEND_FIELDS.map((field) => Math.round(row.spend[field] * 1e9) / 1e9),
  ];
  const columns = [...TEXT_COLUMNS, "isImported", "busiestHour", ...SPEND_FIELDS];
  return JSON.stringify({ version: 1, columns, merged, rows: rows.map(cellsOf) });
}

function rowOf(cells: Json): LedgerRow {
  const text = (at: number): string => (typeof cells[at] === "string" ? cells[at] : "");
  const amount = (at: number): number => (Number.isFinite(cells[at]) && cells[at] > 0 ? cells[at] : 0);
  return {
    agent: text(0),
    session: text(1),
    model: text(2),
    trigger: (text(3) || "person") as Trigger,
    source: text(4),
    startedBy: text(5),
    job: text(6),
    isImported: amount(7) > 0,
    busiestHour: amount(8),
    spend: {
      usd: amount(9),
      requests: amount(10),
      tokens: amount(11),
      input: amount(12),
      output: amount(13),
      cacheRead: amount(14),
      cacheWrite: amount(15),
      estimatedUsd: amount(16),
      estimatedRequests: amount(17),
      subscriptionUsd: amount(18),
      unpricedRequests: amount(19),
      silentHeartbeatUsd: amount(20),
      missedCacheUsd: amount(21),
    },
  };
}

/** Returns nothing for a file that is damaged, or of a later version. */
export function parseLedger(text: string): LedgerFile | undefined {
  const file = tryParse(text);
  if (file?.version !== 1 || !Array.isArray(file.rows)) return undefined;
  return { rows: file.rows.filter(Array.isArray).map(rowOf), merged: listOf(file.merged) };
}
