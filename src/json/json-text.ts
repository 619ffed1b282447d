// JSON as it was written. Parsing it would round big numbers, move keys that are numbers, and drop repeated ones.
import { isObject, type Json } from "./json.ts";

/** A valid JSON text, whose values are known by the places where they start. */
export interface JsonText {
  text: string;
  root: number;
  /** A value's own text. */
  at(start: number): string;
  /** An array's items, or an object's keys and values by turns. */
  partsOf(start: number): number[];
}

/** The ends of values this long are remembered, so that nested ones are passed over once. */
const LONG_CHARS = 256;
const [QUOTE, BACKSLASH] = [0x22, 0x5c];
const NEXT_PART = /[^\s,:]/g;
const WORD_END = /[\s,\]}]|$/g;

function find(pattern: RegExp, text: string, from: number): number {
  pattern.lastIndex = from;
  return pattern.exec(text)?.index ?? text.length;
}

function endOfString(text: string, start: number): number {
  let at = start + 1;
  for (let code = text.charCodeAt(at); code !== QUOTE && at < text.length; code = text.charCodeAt(at))
    at += code === BACKSLASH ? 2 : 1;
  return at + 1;
}

export function jsonText(text: string): JsonText {
  const ends = new Map<number, number>();
  const parts = new Map<number, number[]>();

  function endOf(start: number): number {
    if (!'"[{'.includes(text.charAt(start))) return find(WORD_END, text, start);
    const open: number[] = [];
    let at = ends.get(start) ?? start;
    while (at === start || open.length > 0) {
      const character = text[at];
      let began: number | undefined;
      if (character === '"') [began, at] = [at, endOfString(text, at)];
      else if (character === "[" || character === "{") open.push(at++);
      else if (character === "]" || character === "}") [began, at] = [open.pop(), at + 1];
      else at++;
      if (began !== undefined && at - began > LONG_CHARS) ends.set(began, at);
    }
    return at;
  }

  function partsOf(start: number): number[] {
    const found = parts.get(start) ?? [];
    if (parts.has(start)) return found;
    for (
      let at = find(NEXT_PART, text, start + 1);
      !"]}".includes(text.charAt(at));
      at = find(NEXT_PART, text, endOf(at))
    )
      found.push(at);
    parts.set(start, found);
    return found;
  }

  return { text, root: find(NEXT_PART, text, 0), at: (start) => text.slice(start, endOf(start)), partsOf };
}

/** A quick test for a number that a double can't hold, or a key that is a number. */
const MAY_CHANGE = /[:,[]\s*-?(?:[\d.]{16}|[\d.]+[eE]\+?\d{3})|[{,]\s*"\d+"\s*:/;

/** Writes `value`, which was parsed from `original` and then edited. What was not edited keeps its digits and order. */
export function rewriteJson(original: string, value: Json): string {
  if (!MAY_CHANGE.test(original)) return JSON.stringify(value);
  const { root, at, partsOf } = jsonText(original);

  function write(now: Json, start: number | undefined): string {
    const first = start === undefined ? "" : original[start];
    if (start !== undefined && typeof now === "number" && Number(at(start)) === now) return at(start);
    if (start === undefined || first !== (Array.isArray(now) ? "[" : isObject(now) && "{"))
      return JSON.stringify(now) ?? "null";
    const parts = partsOf(start);
    if (Array.isArray(now)) return `[${now.map((item, index) => write(item, parts[index]))}]`;
    const places = new Map<string, number | undefined>();
    for (let index = 0; index < parts.length; index += 2)
      places.set(JSON.parse(at(parts[index] ?? 0)), parts[index + 1]);
    const keys = [...new Set([...places.keys(), ...Object.keys(now)])].filter(
      (key) => Object.hasOwn(now, key) && now[key] !== undefined,
    );
    return `{${keys.map((key) => `${JSON.stringify(key)}:${write(now[key], places.get(key))}`)}}`;
  }
  return write(value, root);
}
