import { InvalidArgumentError, Option } from "commander";
import { dayOf } from "./tally.ts";

const UNIT_MS: Record<string, number> = { m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };

/** As `--json` prints it, or as `events` does. Without a zone it is local. */
const TIMESTAMP = /^(\d{4}-\d\d-\d\d)[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)?$/i;

function parseSince(text: string): Date {
  const [, amount, unit = ""] =
    /^(\d{1,4})\s*(m(?=$|in)|[hdw])(?:ins?|inutes?|ours?|ays?|eeks?)?$/i.exec(text.trim()) ?? [];
  // A capital M may be meant as months.
  if (amount && unit !== "M") return new Date(Date.now() - Number(amount) * (UNIT_MS[unit.toLowerCase()] ?? 0));
  const date = new Date(`${text}T00:00`);
  if (!Number.isNaN(date.getTime()) && dayOf(date) === text) return date;
  // Date rolls February 30 over into March.
  const day = TIMESTAMP.exec(text.trim())?.[1];
  const time = new Date(text.trim().toUpperCase().replace(" ", "T"));
  if (day && !Number.isNaN(time.getTime()) && new Date(day).toISOString().startsWith(day)) return time;
  throw new InvalidArgumentError(
    "Give a span such as 30m, 24h, 7d or 2w, a date such as 2026-01-31, or a time such as 2026-01-31T08:00:00Z.",
  );
}

export const sinceOption = (): Option =>
  new Option("--since <span>", "how far back: 24h, 7d, 2w, a date or an ISO timestamp")
    .argParser(parseSince)
    .default(parseSince("7d"), "7d");
