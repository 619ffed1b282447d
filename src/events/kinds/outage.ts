import { count, duration } from "../../util/printable.ts";
import { type EventDescriptor, shortName, wordsFor } from "../descriptor.ts";

/** Every request to a provider has failed for long, or the first one since then has been answered. */
export interface OutageEvent {
  event: "outage";
  outcome: "failing" | "recovered";
  provider: string;
  /** The requests that failed in a row, and the time since the first of them. */
  failures: number;
  seconds: number;
  /** With `failing`: the latest error. */
  cause?: string;
}

export const outage: EventDescriptor<OutageEvent> = {
  sentence({ outcome, provider, failures, seconds, cause }) {
    const [name, span] = [shortName(provider), duration(seconds * 1000)];
    return wordsFor(outcome, {
      failing: `All ${count(failures, "request")} to the provider ${name} in ${span} have failed, the last with: ${shortName(cause).replace(/\.$/, "")}`,
      recovered: `The provider ${name} answers again, after ${span} and ${count(failures, "failed request")}`,
    });
  },
  tellsOwner: () => true,
  trouble: ({ outcome, provider }) => `${outcome} ${provider}`,
  advice: ({ outcome }) => (outcome === "recovered" ? [] : undefined),
  counters: [
    {
      name: "outages_total",
      help: "Times that every request to a provider failed for ten minutes, and that it recovered.",
      labels: { outcome: ["failing", "recovered"] },
    },
  ],
};
