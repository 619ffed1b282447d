import type { Preset } from "./presets.ts";
import { createRatioDetector, RATIO_RULE, type RatioRule } from "./ratio.ts";
import type { Channel, LoopDetector } from "./verdict.ts";

export interface DetectorOptions {
  channel?: Channel;
  preset?: Preset;
  /** Other numbers for the `ratio` preset. */
  ratio?: Partial<RatioRule>;
}

/** A detector for one channel of one stream. */
export function createLoopDetector({ ratio }: DetectorOptions = {}): LoopDetector {
  return createRatioDetector({ ...RATIO_RULE, ...ratio });
}
