// The layer that notices a provider whose every request fails, and its recovery. It changes nothing.
import { redactedStart } from "../../redact/redact.ts";
import { outages } from "../../store/kinds.ts";
import type { Layer } from "../../turn/layer.ts";
import type { LayerHost } from "../host.ts";

/** Longer than OpenClaw's own retries and most rate limits last. */
const OUTAGE_MS = 600_000;
const MAX_CAUSE_CHARS = 200;

type FailureStreak = Parameters<typeof outages.write>[2];

export function createOutageLayer(host: Pick<LayerHost, "contextFor">, now = Date.now): Layer {
  /** The failures in a row of each provider that has been asked. They are stored, so that a restart goes on counting. */
  const streaks = new Map<string, FailureStreak | undefined>();

  return {
    name: "the check on providers",
    onProviderResult({ target }, error) {
      const { state, audit, mode, variables } = host.contextFor({});
      const provider = target.provider ?? target.url.host;
      if (mode("on") === "off") return;
      const earlier = streaks.has(provider) ? streaks.get(provider) : outages.read(state, provider);
      const { since = now(), failures = 0, isReported = false } = earlier ?? {};
      const seconds = Math.round((now() - since) / 1000);

      if (error === undefined) {
        streaks.set(provider, undefined);
        if (isReported) audit({ event: "outage", outcome: "recovered", provider, failures, seconds });
        if (earlier) outages.remove(state, provider);
        return;
      }
      const streak = { since, failures: failures + 1, isReported: isReported || now() - since >= OUTAGE_MS };
      streaks.set(provider, streak);
      if (streak.isReported && !isReported) {
        const cause = redactedStart(error, MAX_CAUSE_CHARS, variables());
        audit({ event: "outage", outcome: "failing", provider, failures: streak.failures, seconds, cause });
      }
      outages.write(state, provider, streak);
    },
  };
}
