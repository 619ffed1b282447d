import * as v from "valibot";
import { MODES } from "../util/mode.ts";
import { field, integer, mode, section, unset } from "./fields.ts";

/** The lowest that keeps false alarms rare: see the figures in docs/measurements.md. */
export const DEFAULT_REPEATS = 4;
/** One failing command is then ended after 11 runs. */
export const DEFAULT_END_AFTER = 6;

export const stuck = section({
  mode: mode("Warning, slowing and ending of runs that go round in circles."),
  warnAfter: integer(DEFAULT_REPEATS, "Repeated steps, close together, after which the model gets a note.", {
    min: 2,
    max: 100,
  }),
  endAfter: integer(
    DEFAULT_END_AFTER,
    "Further repeats after which a run is ended, if a call fails or a message is sent again. 0 never ends it.",
    {
      max: 1000,
    },
  ),
  models: field(
    v.array(
      v.strictObject({
        match: v.pipe(v.string(), v.description("A model's id or `provider/id`, in which `*` stands for any text.")),
        mode: unset(v.picklist(MODES), "Lowers the mode for these models."),
      }),
    ),
    [],
    "Exceptions for some models. The first that matches counts.",
  ),
});
