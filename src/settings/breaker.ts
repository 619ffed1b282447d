import { DEFAULT_PRESET, PRESETS } from "../loop/presets.ts";
import { RATIO_RULE } from "../loop/ratio.ts";
import { choice, integer, mode, number, section } from "./fields.ts";

export const breaker = section({
  mode: mode("Cutting of looping streams."),
  preset: choice(
    PRESETS,
    DEFAULT_PRESET,
    "The loop detector: `careful` waits longer than `balanced`, `eager` cuts sooner, and `ratio` is the plain deflate rule.",
  ),
  ratio: section({
    startBytes: integer(RATIO_RULE.startBytes, "Text that must have come before the `ratio` preset first checks."),
    everyBytes: integer(RATIO_RULE.everyBytes, "Text between two checks.", { min: 64 }),
    cutAbove: number(RATIO_RULE.cutAbove, "Raw over deflated size that is a loop.", { min: 1 }),
    floodAbove: number(RATIO_RULE.floodAbove, "The same, when one character dominates.", { min: 1 }),
    floodShare: number(RATIO_RULE.floodShare, "Share of the text above which one character dominates.", { max: 1 }),
    windowChars: integer(RATIO_RULE.windowChars, "Length past which old text is dropped.", { min: 256, max: 1e6 }),
    keepChars: integer(RATIO_RULE.keepChars, "Text that is kept then.", { min: 128, max: 1e6 }),
  }),
});
