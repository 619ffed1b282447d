// What the commands, the chat and the page show of the stored spend. The ledger is read without blocking.
import type { Trigger } from "../../openclaw/caller.ts";
import { addSpend, byWeight, noSpend, type Spend } from "./amounts.ts";
import { addDays, daysFrom, gatewayCalendar } from "./days.ts";
import { KEPT_DAYS, readLedger } from "./ledger.ts";
import { readPauses, runawayDays, type SpendContext } from "./pauses.ts";
import type { LedgerRow } from "./rows.ts";
import { jobIdOfSource, sourceName } from "./sources.ts";
import { HISTORY_DAYS, usualOf } from "./usual.ts";

/** The key of what is not known, and of the light sessions that the ledger has joined to save room. */
export const OTHER_KEY = "(other)";

export interface SpendSummary {
  /** The first and the last day, as in 2026-01-31. The last is today. */
  from: string;
  to: string;
  total: Spend;
  byAgent: Record<string, Spend>;
  /** A subagent's session has `startedBy`, and its spend is in that session's too. */
  bySession: Record<string, Spend & { startedBy?: string }>;
  byModel: Record<string, Spend>;
  byTrigger: Partial<Record<Trigger, Spend>>;
  /** Every day of the period, oldest first, also those without spend. */
  byDay: Record<string, Spend>;
  byDayAndTrigger: Record<string, Partial<Record<Trigger, Spend>>>;
  /** By the id of a cron job, with its subagents. A job whose name is not known has its id as its name. */
  byJob: Record<string, Spend & { name: string }>;
  /** By unattended source, jobs among them. `name` is for a sentence, as in `the heartbeat of the agent main`. */
  bySource: Record<string, Spend & { name: string }>;
  /** The median day's dollars. It is missing until three earlier days have had spend. */
  usualUsd?: number;
  /** Files of the ledger that are damaged, and so are left out. */
  unreadableFiles: string[];
}

type SpendTables = Omit<SpendSummary, "from" | "to" | "usualUsd" | "unreadableFiles">;

/** Its keys come from outside, so it has no prototype. */
const newTable = () => Object.create(null);

function addTo<T extends Spend>(table: Partial<Record<string, T>>, key: string, spend: Spend): T {
  const name = key || OTHER_KEY;
  table[name] ??= noSpend() as T;
  return addSpend(table[name], spend);
}

export function tabulate(days: [day: string, rows: LedgerRow[]][]): SpendTables {
  const tables: SpendTables = {
    total: noSpend(),
    byAgent: newTable(),
    bySession: newTable(),
    byModel: newTable(),
    byTrigger: newTable(),
    byDay: newTable(),
    byDayAndTrigger: newTable(),
    byJob: newTable(),
    bySource: newTable(),
  };
  const jobs = new Map<string, string>();
  for (const [day, rows] of days) {
    const triggers: Record<string, Spend> = newTable();
    for (const { agent, session, model, trigger, source, startedBy, job, spend } of rows) {
      addTo(tables.byAgent, agent, spend);
      addTo(tables.byModel, model, spend);
      addTo(triggers, trigger, spend);
      const own = addTo(tables.bySession, session, spend);
      if (startedBy) {
        own.startedBy = startedBy;
        addTo(tables.bySession, startedBy, spend);
      }
      if (source) addTo(tables.bySource, source, spend);
      if (job) jobs.set(source, job);
    }
    const ofDay = noSpend();
    for (const [trigger, spend] of Object.entries(triggers)) {
      addTo(tables.byTrigger, trigger, spend);
      addSpend(ofDay, spend);
    }
    addSpend(tables.total, ofDay);
    tables.byDay[day] = ofDay;
    tables.byDayAndTrigger[day] = triggers;
  }
  for (const [source, spend] of Object.entries(tables.bySource)) {
    const id = jobIdOfSource(source);
    spend.name = sourceName(source, jobs.get(source));
    if (id) tables.byJob[id] = { ...spend, name: jobs.get(source) ?? id };
  }
  return tables;
}

export interface SpendQuery {
  /** The period begins with the whole day that holds this time. Without it, the period is today. */
  since?: Date;
  agent?: string;
  now?: number;
}

/** With no `since`, this is today beside the usual: `total.usd` and `usualUsd`. */
export async function readSpend(context: SpendContext, query: SpendQuery = {}): Promise<SpendSummary> {
  const { now = Date.now(), since = new Date(now) } = query;
  const agent = query.agent?.toLowerCase();
  const dayOf = gatewayCalendar(context.state, context.config());
  const to = dayOf(now);
  const from = [addDays(to, 1 - KEPT_DAYS), dayOf(Math.min(since.getTime(), now))].sort()[1] ?? to;
  const history = addDays(to, -HISTORY_DAYS);
  const { days, unreadable } = await readLedger(context.state, [from, history].sort()[0] ?? from);
  const counts = (row: LedgerRow): boolean => agent === undefined || row.agent === agent;
  const recent = new Map([...days].filter(([day]) => day >= history));
  return {
    from,
    to,
    ...tabulate(daysFrom(from, to).map((day) => [day, days.get(day)?.filter(counts) ?? []])),
    usualUsd: usualOf(recent, to, counts, runawayDays(readPauses(context.state))).usd,
    unreadableFiles: unreadable,
  };
}

/** A table's heaviest entries. A subagent's session is left out, since the session that started it has its spend. */
export const heaviest = <T extends Spend>(table: Partial<Record<string, T>>, most: number): [string, T][] =>
  (Object.entries(table) as [string, T][])
    .filter(([, spend]) => !("startedBy" in spend))
    .sort(([, a], [, b]) => byWeight(a, b))
    .slice(0, most);
