import * as v from "valibot";
import { breaker } from "./breaker.ts";
import { caps } from "./caps.ts";
import { field, integer, mode, section, unset, words } from "./fields.ts";
import { watchdog } from "./watchdog.ts";

const alert = section({
  command: words(
    [],
    "A program and its arguments, run with the event's JSON as one more argument on each loop that is cut, kill and crash loop.",
  ),
  perHour: integer(6, "Most alerts in an hour, for each of those three kinds.", { max: 1000 }),
});

export const settingsSchema = v.strictObject({
  $schema: unset(v.string(), "Where an editor finds the JSON Schema. The guard ignores it."),
  version: field<1>(v.literal(1), 1, "The format of this file."),
  mode: mode("The whole guard. `observe` records what it would have done and changes nothing."),
  breaker,
  caps,
  watchdog,
  alert,
});

export type Settings = v.InferOutput<typeof settingsSchema>;

export const defaultSettings = (): Settings => v.parse(settingsSchema, {});
