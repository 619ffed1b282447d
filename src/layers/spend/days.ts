// Days are the owner's: a day is a date such as 2026-01-31, in the gateway's time zone.
import type { Json } from "../../json/json.ts";
import { meterRecord } from "../../store/kinds.ts";
import { orNothing } from "../../util/errors.ts";

const DAY_MS = 86_400_000;
/** Every time zone's midnight falls on a quarter of an hour. */
const QUARTER_MS = 900_000;

/** Returns a function that gives the day of a time. Without a zone, or with an unknown one, it goes by this process's. */
export function calendarIn(timeZone: string | undefined): (time: number) => string {
  const format = timeZone && orNothing(() => new Intl.DateTimeFormat("sv-SE", { timeZone, dateStyle: "short" }));
  let [quarter, day] = [Number.NaN, ""];
  return (time) => {
    if (Math.floor(time / QUARTER_MS) === quarter) return day;
    quarter = Math.floor(time / QUARTER_MS);
    day = format ? format.format(time) : dateOf(time - new Date(time).getTimezoneOffset() * 60_000);
    return day;
  };
}

const dateOf = (time: number): string => new Date(time).toISOString().slice(0, 10);

export const addDays = (day: string, days: number): string => dateOf(Date.parse(day) + days * DAY_MS);

/** Both ends are included. */
export const daysFrom = (first: string, last: string): string[] =>
  Array.from({ length: (Date.parse(last) - Date.parse(first)) / DAY_MS + 1 }, (_, days) => addDays(first, days));

export const monthOf = (day: string): string => day.slice(0, 7);

/** OpenClaw's own setting for the owner's zone (docs/concepts/timezone.md). */
export function configuredZone(config: Json): string | undefined {
  const zone = config.agents?.defaults?.userTimezone;
  return typeof zone === "string" ? zone.trim() || undefined : undefined;
}

/** For any process. A service may run in another zone than the owner's shell, so the gateway stores its own. */
export const gatewayZone = (state: string, config: Json): string | undefined =>
  configuredZone(config) ?? meterRecord.read(state)?.timeZone;

export const gatewayCalendar = (state: string, config: Json): ((time: number) => string) =>
  calendarIn(gatewayZone(state, config));
