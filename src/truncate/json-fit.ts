// Shortens a JSON document to a size, so that it stays valid JSON. Long strings and arrays give way first. If that is
// not enough, objects lose keys, and the short fields nearest the root are the last to go.
import { tryParse } from "../json/json.ts";
import type { JsonParts, JsonSpan, JsonText } from "../json/json-text.ts";
import { firstBytes, lastBytes } from "./bytes.ts";
import { hasBrokenKey, safeEnd, safeStart } from "./secrets.ts";

/** Strings are never cut below this, which spares names, paths and addresses. A value up to this size is "short". */
const SHORT_BYTES = 200;
/** Strings and arrays shrink together: an array keeps one item for this many bytes that a string keeps. */
const BYTES_PER_ITEM = 40;
const MAX_DEPTH = 200;
const STRING_OR_SPACE = /("(?:[^"\\]|\\.)*")|\s+/g;

/** A placeholder for the notice. It is a Unicode noncharacter, so real text does not contain it. */
export const NOTICE_PLACEHOLDER = "\ufdd0";

export interface JsonFit {
  bytes: number;
  tailShare: number;
  /** Joins the two ends of a shortened string. */
  join(whole: string, head: string, notice: string, tail: string): string;
  /** The key of an array at the root that keeps all its items. */
  spared?: string;
  /** Whether the document already has a NOTICE_PLACEHOLDER. Otherwise the first cut gets one. */
  hasPlaceholder?: boolean;
}

/** How many short and how many long members of one kind an object may have before they are cut like an array's items. */
interface Width {
  short: number;
  long: number;
}

/** One width for each depth, from the root down. Large containers below the last are left out. */
type Widths = Width[];

const ANY = Number.POSITIVE_INFINITY;
const KEEP_ALL_KEYS: Widths = Array(MAX_DEPTH).fill({ short: ANY, long: ANY });
/** From the widest down, with short members preferred. */
const WIDTH_CHOICES: Width[] = [ANY, 256, 64, 16, 4].flatMap((short) =>
  [ANY, 64, 16, 6].map((long) => ({ short, long })),
);
const MAX_PLANNED_DEPTH = 16;
/** One depth may take this share of the room that the depths above it left, so that the next one has some too. */
const DEPTH_SHARE = 0.75;

const sizeOf = ({ start, end }: JsonSpan): number => end - start;

function memoized<T>(compute: (span: JsonSpan) => T): (span: JsonSpan) => T {
  const known = new Map<number, T>();
  return (span) => known.get(span.start) ?? (known.set(span.start, compute(span)).get(span.start) as T);
}

/** An object's members by kind, each as the index of its key. A `total` among a thousand records is a kind of its own. */
function groupMembers(json: JsonText, parts: JsonParts): { isShort: boolean; members: number[] }[] {
  const groups: { isShort: boolean; members: number[] }[] = [];
  for (let index = 0; index < parts.length; index += 2) {
    const value = parts.at(index + 1);
    const isShort = sizeOf(value) <= SHORT_BYTES;
    const type = '"[{'.indexOf(json.firstCharacterOf(value)) + 1;
    const kind = 4 * type + 2 * Number(json.hasDigit(parts.at(index))) + Number(isShort);
    groups[kind] ??= { isShort, members: [] };
    groups[kind].members.push(index);
  }
  return groups.filter(Boolean);
}

/** Writes the document without spaces, with strings of at most `level` bytes. It gives up once `bytes` are passed. */
type WriteJson = (attempt: { level: number; widths: Widths; bytes: number; isFinal?: boolean }) => string | undefined;

function createWriter(json: JsonText, fit: JsonFit): WriteJson {
  const groupsOf = memoized((object) => groupMembers(json, json.partsOf(object)));
  const stringAt = memoized((span) => {
    const raw = json.textOf(span);
    const text: string = (raw.includes("\\") && tryParse(raw)) || raw.slice(1, -1);
    return { text, size: Buffer.byteLength(text) };
  });

  /** A short object without an array, such as a table's row, reads the same in every attempt. Others give "". */
  const rowAt = memoized((span) => {
    const text = json.textOf(span);
    return text.includes("[") ? "" : text.replace(STRING_OR_SPACE, "$1");
  });

  return ({ level, widths, bytes, isFinal }) => {
    const maxString = Math.max(SHORT_BYTES, level);
    const maxItems = Math.max(1, Math.floor(level / BYTES_PER_ITEM));
    const tailItems = Math.floor(maxItems * fit.tailShare);
    // Looking for secrets is slow, and only makes a string shorter.
    const [startOf, endOf] = isFinal ? [safeStart, safeEnd] : [firstBytes, lastBytes];
    let cuts = 0;

    const marker = (count: number, noun: string): string =>
      `${cuts++ > 0 || fit.hasPlaceholder ? "..." : NOTICE_PLACEHOLDER} [${count} ${noun} cut here]`;
    const verbatim = (span: JsonSpan, room: number): string | undefined =>
      sizeOf(span) > room ? undefined : json.textOf(span);

    function writeString(span: JsonSpan, room: number): string | undefined {
      const longest = maxString + BYTES_PER_ITEM;
      if (sizeOf(span) <= longest || stringAt(span).size <= longest) return verbatim(span, room);
      if (maxString > room && !isFinal) return undefined;
      const { text, size } = stringAt(span);
      const tailBytes = Math.round(maxString * fit.tailShare);
      const [head, tail] = [startOf(text, maxString - tailBytes), endOf(text, tailBytes)];
      return JSON.stringify(fit.join(text, head, ` ${marker(size - Buffer.byteLength(head + tail), "bytes")} `, tail));
    }

    function writeArray(items: JsonParts, room: number, depth: number, isSpared: boolean): string | undefined {
      const dropped = isSpared || items.length <= maxItems + 1 ? 0 : items.length - maxItems;
      const headItems = dropped === 0 ? items.length : maxItems - tailItems;
      let text = "";
      for (let index = 0; index < items.length; index += index === headItems ? dropped : 1) {
        const item =
          index === headItems
            ? `"${marker(dropped, "items")}"`
            : writeValue(items.at(index), room - text.length, depth);
        if (item === undefined) return undefined;
        text += text ? `,${item}` : item;
      }
      return `[${text}]`;
    }

    /** The indexes of the keys that stay, in order. Undefined if all do, or if too many do to fit anyway. */
    function keptKeys(object: JsonSpan, { short, long }: Width): number[] | undefined {
      if (json.partsOf(object).length / 2 <= Math.max(Math.min(short, long), maxItems + 1)) return undefined;
      const groups = groupsOf(object).map(({ isShort, members }) =>
        members.length <= Math.max(isShort ? short : long, maxItems + 1)
          ? members
          : members.slice(0, maxItems - tailItems).concat(members.slice(members.length - tailItems)),
      );
      return groups.some(({ length }) => length > bytes) ? undefined : groups.flat().sort((a, b) => a - b);
    }

    function writeObject(object: JsonSpan, room: number, depth: number, width: Width): string | undefined {
      const parts = json.partsOf(object);
      const kept = keptKeys(object, width);
      const count = kept?.length ?? parts.length / 2;
      let text = "";
      for (let member = 0; member < count; member++) {
        const index = kept?.[member] ?? 2 * member;
        const key = verbatim(parts.at(index), room);
        const isSpared = depth === 1 && key === JSON.stringify(fit.spared);
        const value = key && writeValue(parts.at(index + 1), room - text.length, depth, isSpared);
        if (value === undefined) return undefined;
        text += `${text ? "," : ""}${key}:${value}`;
      }
      const dropped = parts.length / 2 - count;
      return dropped > 0 ? `{${text},"...":"${marker(dropped, "other keys")}"}` : `{${text}}`;
    }

    function writeValue(span: JsonSpan, room: number, depth: number, isSpared = false): string | undefined {
      if (room < 0 || depth >= MAX_DEPTH) return undefined;
      const first = json.firstCharacterOf(span);
      if (first === '"') return writeString(span, room);
      if (first !== "[" && first !== "{") return verbatim(span, room);
      const isShort = sizeOf(span) <= SHORT_BYTES;
      if (isShort && rowAt(span)) return rowAt(span);
      const width = isShort ? KEEP_ALL_KEYS[0] : widths[depth];
      if (!width) return `"${marker(sizeOf(span), "bytes")}"`;
      return first === "["
        ? writeArray(json.partsOf(span), room, depth + 1, isSpared)
        : writeObject(span, room, depth + 1, width);
    }

    const output = writeValue(json.root, bytes, 0);
    return output && output.length <= bytes && Buffer.byteLength(output) <= bytes ? output : undefined;
  };
}

/** Chooses each depth's width in turn, from the root down, with strings and arrays at their shortest. */
function planWidths(write: WriteJson, limit: number): Widths {
  const widths: Widths = [];
  for (let used = 0; widths.length < MAX_PLANNED_DEPTH; ) {
    const bytes = used + Math.floor((limit - used) * DEPTH_SHARE);
    let text: string | undefined;
    const width = WIDTH_CHOICES.find((choice) => {
      text = write({ level: BYTES_PER_ITEM, widths: [...widths, choice], bytes });
      return text;
    });
    if (!width || !text) break;
    widths.push(width);
    used = Buffer.byteLength(text);
  }
  return widths;
}

/** As much of a document as fits in `fit.bytes`. Without `mayDropKeys`, undefined unless every key can stay. */
export function fitJson(json: JsonText, fit: JsonFit, mayDropKeys = false): string | undefined {
  const write = createWriter(json, fit);
  const { bytes } = fit;
  const whole = write({ level: ANY, widths: KEEP_ALL_KEYS, bytes });
  if (whole) return whole;
  const keepsAllKeys = write({ level: BYTES_PER_ITEM, widths: KEEP_ALL_KEYS, bytes });
  const widths = keepsAllKeys ? KEEP_ALL_KEYS : mayDropKeys ? planWidths(write, bytes) : [];
  if (widths.length === 0) return undefined;
  let low = BYTES_PER_ITEM;
  // Bisects the ratio and not the difference, since the level may be anywhere in four orders of magnitude.
  for (let high = bytes * BYTES_PER_ITEM; high > low * 1.04; ) {
    const level = Math.sqrt(low * high);
    if (write({ level: Math.floor(level), widths, bytes })) low = level;
    else high = level;
  }
  const fitted = write({ level: Math.floor(low), widths, bytes, isFinal: true });
  // A private key may also be stored as an array of its lines.
  return fitted && !hasBrokenKey(fitted) ? fitted : undefined;
}
