// Shortens a JSON text's long strings and arrays, so that it stays JSON.
import { type Json, tryParse } from "../json/json.ts";
import type { JsonText } from "../json/json-text.ts";
import { jsonText } from "../json/json-text.ts";
import { firstBytes, lastBytes } from "./bytes.ts";
import { type Kept, truncated } from "./notice.ts";
import { hasBrokenKey, safeEnd, safeStart } from "./secrets.ts";

/** Strings are never cut below this, which spares names, paths and addresses. */
const MIN_STRING_BYTES = 200;
/** Strings and arrays shrink together: an array keeps one item for this many bytes that a string keeps. */
const BYTES_PER_ITEM = 40;
const MAX_DEPTH = 200;

/** A noncharacter, which text from outside does not hold. It stands where the notice will. */
export const NOTICE_PLACE = "\ufdd0";

/** An object or array. */
export const parseDocument = (text: string): Json =>
  /^\s*[[{]/.test(text) && !text.includes(NOTICE_PLACE) ? tryParse(text) : undefined;

export interface Fit {
  bytes: number;
  tailShare: number;
  /** Puts a shortened string together. */
  join(whole: string, head: string, notice: string, tail: string): string;
  /** The key of an array, at the top, that keeps all its items. */
  spared?: string;
}

/** What one attempt leaves for the next. */
interface Known {
  /** The objects and arrays that were short enough to stay whole at any level. */
  small: Map<number, string>;
  strings: Map<number, { text: string; size: number }>;
  /** Whether the document has a NOTICE_PLACE of its own. Otherwise the first cut gets it. */
  hasPlace: boolean;
}

/** The document without spaces, with strings of at most `level` bytes. Gives up as soon as it is too long. */
function write(json: JsonText, level: number, fit: Fit, known: Known, isFinal = false): string | undefined {
  const maxString = Math.max(MIN_STRING_BYTES, level);
  const maxItems = Math.max(1, Math.floor(level / BYTES_PER_ITEM));
  // Looking for secrets is slow, and only makes a string shorter.
  const [startOf, endOf] = isFinal ? [safeStart, safeEnd] : [firstBytes, lastBytes];
  let cuts = 0;

  const marker = (count: number, noun: string): string =>
    `${cuts++ > 0 || known.hasPlace ? "..." : NOTICE_PLACE} [${count} ${noun} cut here]`;

  function writeString(start: number, room: number): string | undefined {
    const raw = json.at(start);
    if (raw.length * 3 <= maxString) return raw.length > room ? undefined : raw;
    const text: string = known.strings.get(start)?.text ?? JSON.parse(raw);
    const size = known.strings.get(start)?.size ?? Buffer.byteLength(text);
    known.strings.set(start, { text, size });
    if (size <= maxString + BYTES_PER_ITEM) return raw.length > room ? undefined : raw;
    if (maxString > room && !isFinal) return undefined;
    const tailBytes = Math.round(maxString * fit.tailShare);
    const [head, tail] = [startOf(text, maxString - tailBytes), endOf(text, tailBytes)];
    return JSON.stringify(fit.join(text, head, ` ${marker(size - Buffer.byteLength(head + tail), "bytes")} `, tail));
  }

  function writeArray(items: number[], room: number, depth: number, isSpared: boolean): string | undefined {
    const gone = isSpared || items.length <= maxItems + 1 ? 0 : items.length - maxItems;
    const headItems = gone === 0 ? items.length : maxItems - Math.floor(maxItems * fit.tailShare);
    let text = "";
    for (let index = 0; index < items.length; index += index === headItems ? gone : 1) {
      const item =
        index === headItems ? `"${marker(gone, "items")}"` : writeValue(items[index] ?? 0, room - text.length, depth);
      if (item === undefined) return undefined;
      text += text ? `,${item}` : item;
    }
    return `[${text}]`;
  }

  function writeObject(parts: number[], room: number, depth: number): string | undefined {
    let text = "";
    for (let index = 0; index < parts.length; index += 2) {
      const key = json.at(parts[index] ?? 0);
      const value = writeValue(
        parts[index + 1] ?? 0,
        room - text.length,
        depth,
        depth === 1 && key === JSON.stringify(fit.spared),
      );
      if (value === undefined) return undefined;
      text += `${text ? "," : ""}${key}:${value}`;
    }
    return `{${text}}`;
  }

  function writeValue(start: number, room: number, depth: number, isSpared = false): string | undefined {
    if (room < 0 || depth > MAX_DEPTH) return undefined;
    const first = json.text[start];
    if (first === '"') return writeString(start, room);
    if (first !== "[" && first !== "{") return json.at(start);
    const cutsBefore = cuts;
    const text =
      known.small.get(start) ??
      (first === "[" ? writeArray : writeObject)(json.partsOf(start), room, depth + 1, isSpared);
    if (text && text.length <= MIN_STRING_BYTES && cuts === cutsBefore) known.small.set(start, text);
    return text;
  }

  const output = writeValue(json.root, fit.bytes, 0);
  return output && output.length <= fit.bytes && Buffer.byteLength(output) <= fit.bytes ? output : undefined;
}

/** As much of a valid document as fits, if shortening its strings and arrays is enough. */
export function fitJson(text: string, fit: Fit): string | undefined {
  const json = jsonText(text);
  const known: Known = { small: new Map(), strings: new Map(), hasPlace: text.includes(NOTICE_PLACE) };
  const whole = write(json, Number.POSITIVE_INFINITY, fit, known);
  if (whole || !write(json, BYTES_PER_ITEM, fit, known)) return whole;
  let low = BYTES_PER_ITEM;
  // Bisects the ratio and not the difference, since the level may be anywhere in four orders of magnitude.
  for (let high = fit.bytes * BYTES_PER_ITEM; high > low * 1.04; ) {
    const level = Math.sqrt(low * high);
    if (write(json, Math.floor(level), fit, known)) low = level;
    else high = level;
  }
  const fitted = write(json, Math.floor(low), fit, known, true);
  // A key may also be a list of its lines.
  return fitted && !hasBrokenKey(fitted) ? fitted : undefined;
}

/** Puts the notice into what `fitJson` made of `wholeBytes`. Where only spaces went, there is none. */
export function withNotice(fitted: string, wholeBytes: number, keep: () => Kept): string {
  const gone = wholeBytes - Buffer.byteLength(fitted.replace(NOTICE_PLACE, ""));
  return fitted.replace(NOTICE_PLACE, () => JSON.stringify(truncated(gone, keep())).slice(1, -1));
}

export function shortenJson(text: string, fit: Fit, keep: () => Kept): string | undefined {
  const fitted = parseDocument(text) && fitJson(text, fit);
  if (!fitted) return undefined;
  // Even spaces count to a model that goes on to edit the file it has printed.
  const entry = `${fitted.length > 2 ? "," : ""}${fitted[0] === "{" ? '"...":' : ""}"${NOTICE_PLACE} Only spaces were cut."`;
  const told = fitted.includes(NOTICE_PLACE) ? fitted : fitted.slice(0, -1) + entry + fitted.slice(-1);
  return withNotice(told, Buffer.byteLength(text), keep);
}
