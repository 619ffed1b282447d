// What every transport does alike when it asks again.
import type { Json } from "../json/json.ts";

/** Pinned low, a small model mostly loops again, or only echoes the note. */
const TEMPERATURE = { low: 0.3, raised: 0.8 };
/** Half of what the gateway allows a hosted model. */
const LEAST_PATIENCE_MS = 60_000;

/** None is added, since some models refuse the field. */
export function raiseTemperature(sampling: Json): void {
  if (typeof sampling?.temperature === "number" && sampling.temperature < TEMPERATURE.low)
    sampling.temperature = TEMPERATURE.raised;
}

/** How long a later attempt may be silent. A slow model gets twice the time that it has taken so far. */
export const patienceAfter = (elapsedMs: number): number => Math.max(LEAST_PATIENCE_MS, 2 * elapsedMs);
