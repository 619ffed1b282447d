// Spend for Prometheus. These are gauges of the day and the month so far, which is what the limits go by.
import type { GaugeMetric } from "../../events/metrics.ts";
import { addSpend, noSpend, type Spend } from "./amounts.ts";
import { monthOf } from "./days.ts";
import { listPauses, type SpendContext } from "./pauses.ts";
import { readSpend } from "./summary.ts";

const TRIGGERS = ["person", "heartbeat", "cron", "subagent", "agent"] as const;
const MONTH_MS = 32 * 86_400_000;

const AMOUNTS: [name: string, field: keyof Spend, help: string][] = [
  ["spend_usd", "usd", "Dollars billed so far in the owner's day or month."],
  ["spend_subscription_usd", "subscriptionUsd", "What requests under a subscription would have cost in that time."],
  ["spend_tokens", "tokens", "Tokens in that time: input, cached input and output."],
  ["spend_requests", "requests", "Requests to the models in that time."],
  ["spend_unpriced_requests", "unpricedRequests", "Those of them that went to a model with no price."],
];

export async function spendGauges(context: SpendContext, now = Date.now()): Promise<GaugeMetric[]> {
  const { to, byDayAndTrigger, usualUsd } = await readSpend(context, { since: new Date(now - MONTH_MS), now });
  const periods = { day: [to], month: Object.keys(byDayAndTrigger).filter((day) => monthOf(day) === monthOf(to)) };
  const sums = Object.entries(periods).flatMap(([period, days]) =>
    TRIGGERS.map((trigger) => ({
      labels: { period, trigger },
      spend: days.reduce((sum, day) => addSpend(sum, byDayAndTrigger[day]?.[trigger] ?? noSpend()), noSpend()),
    })),
  );
  const pauses = listPauses(context, now);
  return [
    ...AMOUNTS.map(
      ([name, field, help]): GaugeMetric => ({
        name,
        help,
        samples: sums.map(({ labels, spend }) => [labels, spend[field]]),
      }),
    ),
    {
      name: "spend_usual_usd",
      help: "Dollars on a usual day. Missing until three days have had spend.",
      samples: usualUsd === undefined ? [] : [[{}, usualUsd]],
    },
    {
      name: "spend_pauses",
      help: "Pauses in force: the owner's, limits that are reached, and unattended sources.",
      samples: ["owner", "limit", "source"].map((kind) => [
        { kind },
        pauses.filter((each) => each.kind === kind).length,
      ]),
    },
  ];
}
