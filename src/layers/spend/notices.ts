// What the owner is told with no settings at all: a costly day, and money that goes for nothing.
import type { SpendEvent } from "../../events/kinds/spend.ts";
import type { Json } from "../../json/json.ts";
import type { Settings } from "../../settings/schema.ts";
import type { TokenUsage } from "../../turn/usage.ts";
import { promptTokensOf, usdOf } from "./amounts.ts";
import { addDays, daysFrom } from "./days.ts";
import { type Books, usualFor } from "./limits.ts";
import type { LedgerRow } from "./rows.ts";
import { heaviest, OTHER_KEY, tabulate } from "./summary.ts";

/** Less than this in a week is not worth a message. */
const LEAST_WASTE_USD = 5;
/** A cache that misses now and then loses less than this share of what its model costs. */
const MISSED_CACHE_SHARE = 0.25;
/** Anthropic's default lifetime of a cached prompt, and the low end of OpenAI's. */
const CACHE_LIFE_MS = 300_000;
/** Above the least prompt that any of the providers will cache, which is 4,096 tokens. */
const LEAST_CACHED_TOKENS = 5000;
/** What docs/gateway/heartbeat.md expects of an isolated heartbeat is 2,000 to 5,000 tokens, and of a full one 100,000. */
export const LARGE_CONTEXT_TOKENS = 30_000;

function daysOf({ meter }: Books, first: string): [string, LedgerRow[]][] {
  const days = meter.days();
  return daysFrom(first, meter.day()).map((day) => [day, days.get(day)?.filter((row) => !row.isImported) ?? []]);
}

/** Due when today passes its threshold, and then each doubling of it. */
export function costlyDayNotice(books: Books, { notice }: Settings["spend"]): SpendEvent | undefined {
  const { meter, records } = books;
  const [day, { usd }] = [meter.day(), meter.used("day", {})];
  const last = records.lastNotice("costly");
  if (notice.usd === 0 || usd < Math.max(notice.usd, last?.day === day ? 2 * last.level : 0)) return undefined;
  const usualUsd = usualFor(books).usd;
  const threshold = Math.max(notice.usd, notice.timesUsual * (usualUsd ?? 0));
  if (usd < threshold) return undefined;
  records.setNotice({ topic: "costly", day, level: threshold * 2 ** Math.floor(Math.log2(usd / threshold)) });
  const rows = daysOf(books, day)[0]?.[1] ?? [];
  const { bySource, byModel } = tabulate([[day, rows]]);
  const people = tabulate([[day, rows.filter((row) => !row.source)]]).bySession;
  const [[key, top] = []] = heaviest({ ...people, ...bySource }, 1);
  const session = key === OTHER_KEY ? "work outside any known session" : `the session ${key}`;
  const spender = top && "name" in top ? top.name : session;
  return { event: "spend", outcome: "costly", usd, usualUsd, spender, model: heaviest(byModel, 1)[0]?.[0] };
}

/** What a request paid for the part of its prompt that its session had sent moments before. */
export function missedCacheUsd(usage: TokenUsage, previous: TokenUsage, sinceMs: number, price: Json): number {
  const repeated = promptTokensOf(previous);
  const couldHit = price?.cacheRead > 0 && sinceMs < CACHE_LIFE_MS && repeated >= LEAST_CACHED_TOKENS;
  // A prompt that has shrunk was compacted or reset, and is a new one.
  if (!couldHit || promptTokensOf(usage) < repeated || usage.cacheRead >= repeated / 2) return 0;
  const cached = { input: promptTokensOf(usage) - repeated, output: usage.output, cacheRead: repeated, cacheWrite: 0 };
  return Math.max(0, usdOf(usage, price) - usdOf(cached, price));
}

/** At most once in seven days, on whichever has wasted more in the last seven. */
export function adviceNotice(books: Books): SpendEvent | undefined {
  const day = books.meter.day();
  const weekStart = addDays(day, -6);
  const lastDay = books.records.lastNotice("advice")?.day ?? "";
  if (lastDay >= weekStart && lastDay <= addDays(day, 6)) return undefined;
  const { total, byModel } = tabulate(daysOf(books, weekStart));
  const [waste] = Object.entries(byModel)
    .filter(([, spend]) => spend.missedCacheUsd >= MISSED_CACHE_SHARE * spend.usd)
    .map(([model, spend]) => ({ topic: "cache" as "cache" | "heartbeats", usd: spend.missedCacheUsd, model }))
    .concat({ topic: "heartbeats", usd: total.silentHeartbeatUsd, model: "" })
    .sort((a, b) => b.usd - a.usd);
  if (!waste || waste.usd < LEAST_WASTE_USD) return undefined;
  books.records.setNotice({ topic: "advice", day, level: waste.usd });
  return { event: "spend", outcome: "advised", ...waste, model: waste.model || undefined };
}
