import type { Json } from "../json/json.ts";

/** Pinned low, a small model mostly loops again, or only echoes the note: see docs/measurements.md. */
const TEMPERATURE = { low: 0.3, raised: 0.8 };

/** Raises a low temperature for the attempt after a cut. None is added, since some models refuse the field. */
export function raiseTemperature(sampling: Json): void {
  if (typeof sampling?.temperature === "number" && sampling.temperature < TEMPERATURE.low)
    sampling.temperature = TEMPERATURE.raised;
}
