// The kinds of setting. Each takes its default and its meaning, which the settings page and the editors' schema show.
import * as v from "valibot";
import type { Mode } from "../util/mode.ts";
import { MODES } from "../util/mode.ts";

type Field<T> = v.OptionalSchema<v.GenericSchema<T>, T>;
interface Bounds {
  min?: number;
  max?: number;
}

export const field = <T>(schema: v.GenericSchema<T>, fallback: T, meaning: string): Field<T> =>
  v.optional(v.pipe(schema, v.description(meaning)), fallback as never);

/** A setting with no default of its own. */
export const unset = <T>(
  schema: v.GenericSchema<T>,
  meaning: string,
): v.OptionalSchema<v.GenericSchema<T>, undefined> => v.optional(v.pipe(schema, v.description(meaning)));

export const number = (fallback: number, meaning: string, { min = 0, max = 1e15 }: Bounds = {}): Field<number> =>
  field(v.pipe(v.number(), v.minValue(min), v.maxValue(max)), fallback, meaning);

export const integer = (fallback: number, meaning: string, { min = 0, max = 1e15 }: Bounds = {}): Field<number> =>
  field(v.pipe(v.number(), v.integer(), v.minValue(min), v.maxValue(max)), fallback, meaning);

export const flag = (fallback: boolean, meaning: string): Field<boolean> => field(v.boolean(), fallback, meaning);

export const choice = <const T extends string>(
  options: readonly T[],
  fallback: NoInfer<T>,
  meaning: string,
): Field<T> => field<T>(v.picklist(options), fallback, meaning);

export const words = (fallback: string[], meaning: string): Field<string[]> =>
  field(v.array(v.string()), fallback, meaning);

export const mode = (meaning: string): Field<Mode> => choice(MODES, "on", meaning);

/** A group of settings, all with defaults, so that it may be left out. */
export const section = <const E extends v.ObjectEntries>(
  entries: E,
): v.OptionalSchema<v.StrictObjectSchema<E, undefined>, v.InferInput<v.StrictObjectSchema<E, undefined>>> =>
  v.optional(v.strictObject(entries), {} as never);
