import * as v from "valibot";
import { MODES } from "../util/mode.ts";
import { field, integer, mode, section, unset } from "./fields.ts";

export const DEFAULT_REPEATS = 5;

export const stuck = section({
  mode: mode("Stopping of runs that go round in circles."),
  warnAfter: integer(DEFAULT_REPEATS, "Repeated steps, close together, after which the model gets a note.", {
    min: 2,
    max: 100,
  }),
  endAfter: integer(DEFAULT_REPEATS, "Further repeated steps after which the run is ended. 0 never ends it.", {
    max: 1000,
  }),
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
