import * as v from "valibot";
import { flag, integer, mode, number, section, unset } from "./fields.ts";

export const SPEND_UNITS = ["usd", "tokens", "requests"] as const;
export type SpendUnit = (typeof SPEND_UNITS)[number];
export type SpendLimit = Partial<Record<SpendUnit, number>>;

const amount = v.pipe(v.number(), v.minValue(0), v.maxValue(1e15));

const limit = (span: string) =>
  section({
    usd: unset(amount, `Most dollars ${span}.`),
    tokens: unset(amount, `Most tokens ${span}: input, cached input and output together.`),
    requests: unset(amount, `Most requests ${span}.`),
  });

export const spend = section({
  mode: mode("The meter, the limits and the pauses. `observe` meters and tells, and stops nothing."),
  turn: limit("for the work on one message, with its subagents"),
  day: limit("in a day"),
  month: limit("in a calendar month"),
  notice: section({
    usd: number(10, "Tells you when a day passes this many dollars, and at each doubling. 0 never tells."),
    timesUsual: number(2, "Raises that amount to this many times a usual day."),
  }),
  unattended: section({
    usd: number(
      50,
      "Pauses a job, webhook, heartbeat or exchange between sessions at this cost in a day. 0 never does.",
    ),
    requestsPerHour: integer(
      1000,
      "Pauses it when one of its sessions makes this many requests in an hour. 0 never does.",
    ),
    timesUsual: number(5, "Raises both amounts to this many times what is usual for that source."),
  }),
  advice: flag(true, "Tells you, once a week at most, of costly silent heartbeats and of a prompt cache that misses."),
  importPast: flag(true, "On the first start, reads earlier spend from the gateway's stored sessions."),
});
