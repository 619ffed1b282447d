import { InvalidArgumentError, Option } from "commander";
import { dayOf } from "./tally.ts";

const UNIT_MS: Record<string, number> = { m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };

function parseSince(text: string): Date {
  const [, amount, unit = ""] =
    /^(\d{1,4})\s*(m(?=$|in)|[hdw])(?:ins?|inutes?|ours?|ays?|eeks?)?$/i.exec(text.trim()) ?? [];
  // A capital M may be meant as months.
  if (amount && unit !== "M") return new Date(Date.now() - Number(amount) * (UNIT_MS[unit.toLowerCase()] ?? 0));
  const date = new Date(`${text}T00:00`);
  if (!Number.isNaN(date.getTime()) && dayOf(date) === text) return date;
  throw new InvalidArgumentError("Give a span such as 30m, 24h, 7d or 2w, or a date such as 2026-01-31.");
}

export const sinceOption = (): Option =>
  new Option("--since <span>", "how far back: 24h, 7d, 2w, or a date")
    .argParser(parseSince)
    .default(parseSince("7d"), "7d");
