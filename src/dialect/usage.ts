import { isObject, type Json } from "../json.ts";

/** Adds two reports of token usage, count by count. Every provider nests plain numbers in its own way. */
export function addUsage(earlier: Json, later: Json): Json {
  if (typeof earlier === "number" && typeof later === "number") return earlier + later;
  if (!isObject(earlier) || !isObject(later)) return later ?? earlier;
  const keys = Object.keys({ ...earlier, ...later });
  return Object.fromEntries(keys.map((key) => [key, addUsage(earlier[key], later[key])]));
}
