import type { SpendUnit } from "../../settings/spend.ts";
import { dollars } from "../../util/dollars.ts";
import { withCommas } from "../../util/printable.ts";
import { type EventDescriptor, modelOf, shortName, wordsFor } from "../descriptor.ts";

/** A limit that the owner has set, or the default bound on an unattended source, and how much has been used. */
export interface SpendBound {
  /** `hour` is only for a source. */
  period: "turn" | "hour" | "day" | "month";
  unit: SpendUnit;
  limit: number;
  amount: number;
  /** Set where the limit counts one agent alone. */
  limitedAgent?: string;
  /** Set for a source: its name, as in `the job "digest"`. */
  source?: string;
}

export type SpendEvent = { event: "spend" } & (
  | { outcome: "costly"; usd: number; usualUsd?: number; spender: string; model?: string }
  | ({ outcome: "nearing" | "reached" | "paused" | "observed" } & SpendBound)
  | { outcome: "advised"; topic: keyof typeof ADVICE; usd: number; model?: string }
  | { outcome: "refused" }
  | { outcome: "failed"; cause: string }
);

/** Each outcome's row in the report. */
const OUTCOMES: Record<SpendEvent["outcome"], string> = {
  costly: "a costly day",
  nearing: "a limit was near",
  reached: "a limit was reached",
  paused: "unattended work was paused",
  observed: "would have stopped",
  refused: "ended by your pause",
  advised: "advice",
  failed: "the meter failed",
};

export const HOW_TO_RESUME = "send /guard resume in the chat, or run llm-stream-guard resume";

const amountIn = (unit: SpendUnit, amount: number): string =>
  unit === "usd" ? dollars(amount) : `${withCommas(Math.round(amount))} ${amount === 1 ? unit.slice(0, -1) : unit}`;

/** As in "the limit of $5.00 a day (spend.day.usd)". */
function limitOf({ period, unit, limit, limitedAgent }: SpendBound): string {
  const whose = limitedAgent ? ` for the agent ${shortName(limitedAgent)}` : "";
  return `the limit of ${amountIn(unit, limit)} a ${period}${whose} (spend.${period}.${unit})`;
}

/** What was reached and by how much, as a clause. */
export function boundReached(bound: SpendBound): string {
  const { source, period, unit, amount, limit } = bound;
  if (!source) return `${limitOf(bound)} is reached, with ${amountIn(unit, amount)} used`;
  const used = period === "hour" ? `made ${amountIn(unit, amount)} in an hour` : `cost ${dollars(amount)} today`;
  return `${shortName(source)} ${used}, and unattended work is paused at ${amountIn(unit, limit)}`;
}

/** As a sentence without its full stop. */
export function howToGoOn({ period }: SpendBound): string {
  if (period === "turn") return "A new message starts a new turn";
  return `To go on before ${period === "month" ? "next month" : "tomorrow"}, ${HOW_TO_RESUME}`;
}

const ADVICE = {
  heartbeats: (usd: string) =>
    `Heartbeats that carried a large context and said nothing cost ${usd} in the last 7 days. In openclaw.json, set agents.defaults.heartbeat.isolatedSession and lightContext to true, or raise agents.defaults.heartbeat.every`,
  cache: (usd: string, model: string) =>
    `The prompt cache of ${model} keeps missing, which cost ${usd} in the last 7 days. In openclaw.json, check params.cacheRetention for that model. diagnostics.cacheTrace.enabled shows what changes the prompt`,
};

function sentence(event: SpendEvent): string {
  switch (event.outcome) {
    case "costly": {
      const usual = event.usualUsd === undefined ? "" : `, where ${dollars(event.usualUsd)} is usual`;
      return `Today has cost ${dollars(event.usd)} so far${usual}. The heaviest spender is ${shortName(event.spender)}, and the costliest model is ${modelOf(event)}`;
    }
    case "nearing":
      return `Used ${amountIn(event.unit, event.amount)} of ${limitOf(event)}`;
    case "reached":
      return `Stopped requests to the models: ${boundReached(event)}`;
    case "paused":
      return `Paused ${shortName(event.source)}: ${boundReached({ ...event, source: "it" })}`;
    case "observed":
      return `Would have stopped requests to the models: ${boundReached(event)}`;
    case "refused":
      return "Ended unattended work, since the owner has paused requests to the models";
    case "advised":
      return wordsFor(event.topic, ADVICE)(dollars(event.usd), modelOf(event));
    case "failed":
      return `The spend meter has failed, so requests go on and may not be counted: ${shortName(event.cause)}`;
    default:
      throw new Error("only a later release knows this outcome");
  }
}

const isAboutTurn = (event: SpendEvent): boolean => "period" in event && event.period === "turn";

export const spend: EventDescriptor<SpendEvent> = {
  sentence,
  tellsOwner: ({ outcome }) => outcome !== "refused",
  skipsChat: (event, isUnattended) => isAboutTurn(event) && !isUnattended,
  // The layer sends each notice only once, and a second pause must not wait because it reads like the first.
  trouble: (event) => (isAboutTurn(event) || /failed|refused/.test(event.outcome) ? undefined : event.id),
  namesSource: (event) => !isAboutTurn(event) && event.outcome !== "refused",
  advice(event) {
    const where = { to: "see where the money went", command: "spend" };
    if (event.outcome === "failed") return { to: "see what still holds", command: "status" };
    if (event.outcome === "advised") return [];
    if (event.outcome === "costly") return [where, { to: "see what is running", command: "runs" }];
    const isStopped =
      event.outcome === "paused" || event.outcome === "refused" || (event.outcome === "reached" && !isAboutTurn(event));
    return isStopped ? { to: "let it go on", command: "resume" } : where;
  },
  counters: [
    {
      name: "spend_events_total",
      help: "Notices about spend, limits that were reached, and sources that were paused.",
      labels: { outcome: Object.keys(OUTCOMES) },
    },
  ],
  tables: { spendEvents: { title: "Notices and stops for spend" } },
  total: ({ outcome }) => ({
    table: "spendEvents",
    row: Object.hasOwn(OUTCOMES, outcome) ? OUTCOMES[outcome] : outcome,
  }),
};
