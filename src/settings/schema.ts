import * as v from "valibot";
import { alert } from "./alert.ts";
import { breaker } from "./breaker.ts";
import { caps } from "./caps.ts";
import { field, mode, unset } from "./fields.ts";
import { watchdog } from "./watchdog.ts";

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
