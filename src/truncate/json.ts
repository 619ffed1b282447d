// Shortens a JSON text's long strings and arrays, so that it stays JSON.
import { type Json, tryParse } from "../json.ts";
import { firstBytes, lastBytes } from "./bytes.ts";
import { type Kept, truncated } from "./notice.ts";

/** Strings are never cut below this, which spares names, paths and addresses. */
const MIN_STRING_BYTES = 200;
/** Strings and arrays shrink together: an array keeps one item for this many bytes that a string keeps. */
const BYTES_PER_ITEM = 40;
const MAX_DEPTH = 200;

/** Noncharacters, which text from outside does not hold. The first stands where the notice will. */
export const NOTICE_PLACE = "\ufdd0";
const EXACT_NUMBER = "\ufdd1";
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
/** A quick test for numbers that a double may not give back as they were: long ones, `1.10` and `1e999`. */
const MAY_CHANGE = /\d[\d.]{15}|(?:\.\d*0|\d[eE][+-]?\d+)[\s,\]}]/;

/** An object or array, in which numbers keep their digits. */
export function parseDocument(text: string): Json {
  const value = /^\s*[[{]/.test(text) && !/[\ufdd0\ufdd1]/.test(text) ? tryParse(text) : undefined;
  if (!value || !MAY_CHANGE.test(text)) return value;
  return tryParse(
    text.replace(STRING_OR_NUMBER, (token) =>
      token[0] === '"' || String(Number(token)) === token ? token : `"${EXACT_NUMBER}${token}"`,
    ),
  );
}

export interface Fit {
  bytes: number;
  tailShare: number;
  /** Puts a shortened string together. */
  join(whole: string, head: string, notice: string, tail: string): string;
  /** An array that keeps all its items. */
  spared?: Json[];
  /** Set when the value has a NOTICE_PLACE of its own. Otherwise the first cut gets it. */
  hasPlace?: boolean;
}

/**
 * The value without spaces, with strings of at most `level` bytes. Gives up as soon as it is too long. `small` has
 * the objects and arrays that were short enough to stay whole at any level, which spares most of the next attempt.
 */
function write(root: Json, level: number, fit: Fit, small: Map<Json, string>): string | undefined {
  const maxString = Math.max(MIN_STRING_BYTES, level);
  const maxItems = Math.max(1, Math.floor(level / BYTES_PER_ITEM));
  let cuts = 0;

  const marker = (count: number, noun: string): string =>
    `${cuts++ > 0 || fit.hasPlace ? "..." : NOTICE_PLACE} [${count} ${noun} cut here]`;

  function shorten(text: string): string {
    const size = text.length * 3 <= maxString ? 0 : Buffer.byteLength(text);
    if (size <= maxString + BYTES_PER_ITEM) return text;
    const tailBytes = Math.round(maxString * fit.tailShare);
    const [head, tail] = [firstBytes(text, maxString - tailBytes), lastBytes(text, tailBytes)];
    return fit.join(text, head, ` ${marker(size - Buffer.byteLength(head + tail), "bytes")} `, tail);
  }

  function writeArray(items: Json[], room: number, depth: number): string | undefined {
    const gone = items === fit.spared || items.length <= maxItems + 1 ? 0 : items.length - maxItems;
    const headItems = gone === 0 ? items.length : maxItems - Math.floor(maxItems * fit.tailShare);
    let text = "";
    for (let index = 0; index < items.length; index += index === headItems ? gone : 1) {
      const item = writeValue(index === headItems ? marker(gone, "items") : items[index], room - text.length, depth);
      if (item === undefined) return undefined;
      text += text ? `,${item}` : item;
    }
    return `[${text}]`;
  }

  function writeObject(fields: Json, room: number, depth: number): string | undefined {
    let text = "";
    for (const key of Object.keys(fields)) {
      if (fields[key] === undefined) continue;
      const value = writeValue(fields[key], room - text.length, depth);
      if (value === undefined) return undefined;
      text += `${text ? "," : ""}${JSON.stringify(key)}:${value}`;
    }
    return `{${text}}`;
  }

  function writeValue(value: Json, room: number, depth: number): string | undefined {
    if (room < 0 || depth > MAX_DEPTH) return undefined;
    if (typeof value === "string") {
      if (Math.min(value.length, maxString) > room) return undefined;
      return value[0] === EXACT_NUMBER ? value.slice(1) : JSON.stringify(shorten(value));
    }
    if (typeof value !== "object" || value === null) return JSON.stringify(value);
    const cutsBefore = cuts;
    const text = small.get(value) ?? (Array.isArray(value) ? writeArray : writeObject)(value, room, depth + 1);
    if (text && text.length <= MIN_STRING_BYTES && cuts === cutsBefore) small.set(value, text);
    return text;
  }

  const output = writeValue(root, fit.bytes, 0);
  return output && output.length <= fit.bytes && Buffer.byteLength(output) <= fit.bytes ? output : undefined;
}

/** As much of the value as fits, if shortening its strings and arrays is enough. */
export function fitJson(value: Json, fit: Fit): string | undefined {
  const small = new Map<Json, string>();
  const whole = write(value, Number.POSITIVE_INFINITY, fit, small);
  let best = whole ?? write(value, BYTES_PER_ITEM, fit, small);
  if (whole || !best) return best;
  // Bisects the ratio and not the difference, since the level may be anywhere in four orders of magnitude.
  for (let low = BYTES_PER_ITEM, high = fit.bytes * BYTES_PER_ITEM; high > low * 1.04; ) {
    const level = Math.sqrt(low * high);
    const text = write(value, Math.floor(level), fit, small);
    best = text ?? best;
    if (text) low = level;
    else high = level;
  }
  return best;
}

/** Puts the notice into what `fitJson` made of `wholeBytes`. Where only spaces went, there is none. */
export function withNotice(fitted: string, wholeBytes: number, keep: () => Kept): string {
  const gone = wholeBytes - Buffer.byteLength(fitted.replace(NOTICE_PLACE, ""));
  return fitted.replace(NOTICE_PLACE, () => JSON.stringify(truncated(gone, keep())).slice(1, -1));
}

export function shortenJson(text: string, fit: Fit, keep: () => Kept): string | undefined {
  const value = parseDocument(text);
  const fitted = value && fitJson(value, fit);
  if (!fitted) return undefined;
  // Even spaces count to a model that goes on to edit the file it has printed.
  const entry = `${fitted.length > 2 ? "," : ""}${fitted[0] === "{" ? '"...":' : ""}"${NOTICE_PLACE} Only spaces were cut."`;
  const told = fitted.includes(NOTICE_PLACE) ? fitted : fitted.slice(0, -1) + entry + fitted.slice(-1);
  return withNotice(told, Buffer.byteLength(text), keep);
}
