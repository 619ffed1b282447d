import type { Preset } from "../../detect/presets.ts";
import type { RatioRule } from "../../detect/ratio.ts";
import type { Mode } from "../../util/mode.ts";

/** How one reply is guarded. */
export interface Policy {
  /** `observe` reports loops and changes nothing. Default: `on`. */
  mode?: Mode;
  preset?: Preset;
  /** Other numbers for the `ratio` preset. */
  ratio?: Partial<RatioRule>;
  /** How often the model is asked again after a cut. Default: 1. */
  retries?: number;
}
