import * as v from "valibot";
import { DEFAULT_PRESET, PRESETS } from "../detect/presets.ts";
import { RATIO_RULE } from "../detect/ratio.ts";
import { MODES } from "../util/mode.ts";
import { choice, field, integer, mode, number, section, unset } from "./fields.ts";

export const DEFAULT_RETRIES = 1;

export const breaker = section({
  mode: mode("Cutting of looping streams."),
  preset: choice(
    PRESETS,
    DEFAULT_PRESET,
    "The loop detector: `careful` waits longer than `balanced`, `eager` cuts sooner, and `ratio` is the plain deflate rule.",
  ),
  retries: integer(DEFAULT_RETRIES, "How often the model is asked again after a cut. 0 ends with the notice.", {
    max: 5,
  }),
  models: field(
    v.array(
      v.strictObject({
        match: v.pipe(v.string(), v.description("A model's id or `provider/id`, in which `*` stands for any text.")),
        preset: unset(v.picklist(PRESETS), "The detector for these models."),
        mode: unset(v.picklist(MODES), "Lowers the mode for these models."),
      }),
    ),
    [],
    "Exceptions for some models. The first that matches counts.",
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
