import distance from "leven";
import { isObject, type Json } from "../json/json.ts";

export type KeyPath = readonly (string | number)[];

const unwrap = (schema: Json): Json => schema?.wrapped ?? schema;

/** Keys and choices match whatever their letter case and word separators: `Start_Bytes` is `startBytes`. */
export const folded = (word: string): string => word.toLowerCase().replace(/[\s_-]/g, "");

const spelledAs = (word: string, known: readonly unknown[]): string =>
  known.map(String).find((name) => folded(name) === folded(word)) ?? word;

/** Rewrites keys and choices as the schema spells them. */
export function respell(value: Json, wrapped: Json): Json {
  const schema = unwrap(wrapped);
  if (schema?.type === "picklist" && typeof value === "string") return spelledAs(value, schema.options);
  if (Array.isArray(value)) return value.map((item) => respell(item, schema?.item));
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([written, item]) => {
      const key = spelledAs(written, Object.keys(schema?.entries ?? {}));
      return [key, respell(item, schema?.entries?.[key] ?? schema?.value)];
    }),
  );
}

function allPaths(schema: Json, prefix: string[] = []): string[][] {
  const { entries = {}, item } = unwrap(schema);
  if (item) return allPaths(item, prefix);
  return Object.entries(entries).flatMap(([key, inner]) => [[...prefix, key], ...allPaths(inner, [...prefix, key])]);
}

export const isSetting = (path: KeyPath, schema: Json): boolean =>
  allPaths(schema).some((known) => known.join(".") === path.join("."));

/** The setting that an unknown key most likely stands for: a near spelling beside it, else one in another section. */
export function nearestSetting(path: KeyPath, schema: Json): string | undefined {
  const keys = path.filter((key) => typeof key === "string");
  const written = folded(keys.at(-1) ?? "").slice(0, 64);
  const parent = keys.slice(0, -1).join(".");
  const candidates = allPaths(schema).map((known) => ({
    name: known.join("."),
    elsewhere: Number(known.slice(0, -1).join(".") !== parent),
    edits: Math.min(distance(written, folded(known.at(-1) ?? "")), distance(written, folded(known.join(".")))),
  }));
  return candidates
    .filter(({ edits }) => edits <= Math.max(2, written.length / 3))
    .sort((a, b) => a.edits + a.elsewhere * 1.5 - (b.edits + b.elsewhere * 1.5))[0]?.name;
}
