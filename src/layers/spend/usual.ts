import { sum } from "../../util/sum.ts";
import type { LedgerRow } from "./rows.ts";

const USUAL_DAYS = 14;
const LEAST_DAYS = 3;
/** How far back those days are looked for. It gives a weekly job its three, and holds a whole month. */
export const HISTORY_DAYS = 62;

function medianOfLatest(amounts: number[]): number | undefined {
  const sorted = amounts.slice(-USUAL_DAYS).sort((a, b) => a - b);
  if (sorted.length < LEAST_DAYS) return undefined;
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? 0) + (sorted[Math.ceil(middle)] ?? 0)) / 2;
}

export interface Usual {
  usd?: number;
  busiestHour?: number;
}

/**
 * The medians of the last 14 days before today that had any spend in the rows that `counts` takes. There are none
 * with fewer than three such days. `isRunaway` names a source's days that ended in a pause, which would raise its bound.
 */
export function usualOf(
  days: Map<string, LedgerRow[]>,
  today: string,
  counts: (row: LedgerRow) => boolean,
  isRunaway: (source: string, day: string) => boolean,
): Usual {
  const earlier = [...days]
    .filter(([day]) => day < today)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([day, rows]) => rows.filter((row) => counts(row) && !(row.source && isRunaway(row.source, day))));
  return {
    usd: medianOfLatest(earlier.map((rows) => sum(rows, (row) => row.spend.usd)).filter(Boolean)),
    busiestHour: medianOfLatest(
      earlier.map((rows) => Math.max(0, ...rows.map((row) => row.busiestHour))).filter(Boolean),
    ),
  };
}
