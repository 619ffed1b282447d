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
    startBytes: integer(RATIO_RULE.startBytes, "Bytes of text before the first check of the `ratio` preset."),
    everyBytes: integer(RATIO_RULE.everyBytes, "Bytes between two checks.", { min: 64 }),
    cutAbove: number(
      RATIO_RULE.cutAbove,
      "The compression ratio (raw size over deflated size) above which text is a loop.",
      { min: 1 },
    ),
    floodAbove: number(RATIO_RULE.floodAbove, "The same ratio, for text that one character dominates.", { min: 1 }),
    floodShare: number(RATIO_RULE.floodShare, "Share of the text above which one character dominates.", { max: 1 }),
    windowChars: integer(RATIO_RULE.windowChars, "Characters past which old text is dropped.", { min: 256, max: 1e6 }),
    keepChars: integer(RATIO_RULE.keepChars, "Characters that are kept when old text is dropped.", {
      min: 128,
      max: 1e6,
    }),
  }),
});
