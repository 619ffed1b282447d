// Decides whether a pause, one of the owner's limits or the bound on an unattended source stops a request.
import type { SpendBound, SpendEvent } from "../../events/kinds/spend.ts";
import { type Settings, settingsFor } from "../../settings/schema.ts";
import { SPEND_UNITS, type SpendLimit, type SpendUnit } from "../../settings/spend.ts";
import type { Spend } from "./amounts.ts";
import { monthOf } from "./days.ts";
import type { HourCount } from "./hour.ts";
import type { TurnSource } from "./lineage.ts";
import type { Meter } from "./meter.ts";
import {
  isEnforced,
  limitFor,
  limitPauseId,
  ownerPauseId,
  type PauseRecord,
  runawayDays,
  sourcePauseId,
} from "./pauses.ts";
import type { SpendRecords } from "./records.ts";
import { sourceName } from "./sources.ts";
import { type Usual, usualOf } from "./usual.ts";

/** The share of a day's or a month's limit at which the owner is told. */
const NEARING_SHARE = 0.8;
/** Sums of fractions of a dollar fall short of a round limit by about this. */
const ROUNDING = 1e-9;

/** What the rules read and change. */
export interface Books {
  meter: Meter;
  records: SpendRecords;
}

/** One request, as the rules see it. */
export interface SpendCase {
  /** For all agents. */
  settings: Settings;
  agent: string | undefined;
  /** False in `observe`. */
  mayStop: boolean;
  lineage: TurnSource;
  /** The requests of its session. */
  hour: HourCount;
  tell(event: SpendEvent): void;
}

type Amounts = Record<SpendUnit, number>;

/** The owner's limits also count the dollars of a subscription, which no default rule does. */
const towardsLimit = ({ usd, subscriptionUsd, tokens, requests }: Spend): Amounts => ({
  usd: usd + subscriptionUsd,
  tokens,
  requests,
});

const unitAt = (share: number, limit: SpendLimit, used: Amounts, before?: Amounts): SpendUnit | undefined =>
  SPEND_UNITS.find((unit) => used[unit] - (before?.[unit] ?? 0) + ROUNDING >= share * (limit[unit] ?? Infinity));

export function turnBound(limit: SpendLimit, spend: Spend): SpendBound | undefined {
  const used = towardsLimit(spend);
  const unit = unitAt(1, limit, used);
  return unit && { period: "turn", unit, limit: limit[unit] ?? 0, amount: used[unit] };
}

/** Whether a record still answers for its bound, so that the owner is not told of it again. */
const stands = (record: PauseRecord, mayStop: boolean): boolean =>
  record.resumedAt === undefined && !(record.isObserved && mayStop);

function begin({ records }: Books, { tell }: SpendCase, pause: PauseRecord & { bound: SpendBound }): PauseRecord {
  records.setPause(pause);
  const outcome = pause.isObserved ? "observed" : pause.source ? "paused" : "reached";
  tell({ event: "spend", outcome, ...pause.bound });
  return pause;
}

/** `agent` is set for the limit that counts that agent alone. */
function checkLimit(
  books: Books,
  request: SpendCase,
  period: "day" | "month",
  agent?: string,
): PauseRecord | undefined {
  const { meter, records } = books;
  const limit = limitFor(request.settings, period, agent);
  if (!limit || SPEND_UNITS.every((unit) => limit[unit] === undefined)) return undefined;
  const [today, used] = [meter.day(), towardsLimit(meter.used(period, { agent }))];
  const mayStop = request.mayStop && isEnforced(request.settings, agent);
  const boundIn = (unit: SpendUnit): SpendBound => ({
    period,
    unit,
    limit: limit[unit] ?? 0,
    amount: used[unit],
    limitedAgent: agent,
  });
  const id = limitPauseId(period, today, agent);
  const stored = records.pauses.get(id);
  // Neither a stop nor a grant outlasts a change of the limit.
  const record = stored?.bound && stored.setting === limit[stored.bound.unit] ? stored : undefined;
  if (record && stands(record, mayStop)) return mayStop ? record : undefined;
  const reached = unitAt(1, limit, used, record?.resumedAt === undefined ? undefined : record.used);
  if (reached) {
    const facts = { id, at: Date.now(), agent, used, setting: limit[reached], isObserved: !mayStop };
    return begin(books, request, { ...facts, bound: boundIn(reached) });
  }
  const nearing = record ? undefined : unitAt(NEARING_SHARE, limit, used);
  if (!nearing) return undefined;
  const topic = `${period} ${nearing} ${agent ?? "*"}`;
  const notice = { topic, day: period === "day" ? today : monthOf(today), level: limit[nearing] ?? 0 };
  const last = records.lastNotice(topic);
  if (last?.day === notice.day && last.level === notice.level) return undefined;
  records.setNotice(notice);
  request.tell({ event: "spend", outcome: "nearing", ...boundIn(nearing) });
  return undefined;
}

/** By meter: what is usual today, for each source that has passed a fixed amount. */
const usuals = new WeakMap<Meter, { key: object; day: string; bySource: Map<string, Usual> }>();

/** For all sources and people together where `source` is missing. */
export function usualFor({ meter, records }: Books, source?: string): Usual {
  const day = meter.day();
  let known = usuals.get(meter);
  if (known?.day !== day || known.key !== meter.stored) known = { key: meter.stored, day, bySource: new Map() };
  const usual =
    known.bySource.get(source ?? "") ??
    usualOf(meter.days(), day, (row) => source === undefined || row.source === source, runawayDays(records.pauses));
  usuals.set(meter, known);
  known.bySource.set(source ?? "", usual);
  return usual;
}

function checkSource(books: Books, request: SpendCase): PauseRecord | undefined {
  const { source, job, agent } = request.lineage;
  if (!source) return undefined;
  const { usd, requestsPerHour, timesUsual } = settingsFor(request.settings, agent).spend.unattended;
  const mayStop = request.mayStop && isEnforced(request.settings, agent);
  const id = sourcePauseId(source, books.meter.day());
  const record = books.records.pauses.get(id);
  const isUnchanged = record?.setting === (record?.bound?.unit === "usd" ? usd : requestsPerHour);
  if (record && isUnchanged && stands(record, mayStop)) return mayStop ? record : undefined;

  const spent = books.meter.used("day", { source });
  const granted = record?.resumedAt === undefined ? 0 : (record.used?.usd ?? 0);
  const rules = [
    { period: "day", unit: "usd", setting: usd, amount: spent.usd, granted, usual: "usd" },
    {
      period: "hour",
      unit: "requests",
      setting: requestsPerHour,
      amount: request.hour.count(),
      granted: 0,
      usual: "busiestHour",
    },
  ] as const;
  for (const { period, unit, setting, amount, granted, usual } of rules) {
    if (setting === 0 || amount - granted + ROUNDING < setting) continue;
    const limit = Math.max(setting, timesUsual * (usualFor(books, source)[usual] ?? 0));
    if (amount - granted + ROUNDING < limit) continue;
    // After `resume`, the session's hour begins anew.
    request.hour.clear();
    const bound = { period, unit, limit, amount, source: sourceName(source, job) };
    const used = { usd: spent.usd, tokens: spent.tokens, requests: spent.requests };
    return begin(books, request, { id, at: Date.now(), agent, source, bound, setting, used, isObserved: !mayStop });
  }
  return undefined;
}

/** Applies every rule but the turn's limit, and returns the first pause that stops the request. */
export function checkPauses(books: Books, request: SpendCase): PauseRecord | undefined {
  const { agent, settings, mayStop } = request;
  const scopes = agent === undefined ? [undefined] : [undefined, agent];
  const found = [
    ...scopes.map((each) => (isEnforced(settings, each) ? books.records.pauses.get(ownerPauseId(each)) : undefined)),
    ...scopes.flatMap((each) => [checkLimit(books, request, "month", each), checkLimit(books, request, "day", each)]),
    checkSource(books, request),
  ];
  return mayStop ? found.find((pause) => pause && !pause.isObserved) : undefined;
}
