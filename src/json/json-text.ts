// Reads JSON as it was written. JSON.parse would round big numbers, reorder numeric keys and drop repeated ones, and it
// can't take a document piece by piece.
import { isObject, type Json } from "./json.ts";

/** A value or a key, as a range of bytes. */
export interface JsonSpan {
  start: number;
  end: number;
}

/** An array's items, or an object's keys and values in alternation. */
export interface JsonParts {
  length: number;
  at(index: number): JsonSpan;
}

export interface JsonText {
  root: JsonSpan;
  textOf(span: JsonSpan): string;
  firstCharacterOf(span: JsonSpan): string;
  hasDigit(span: JsonSpan): boolean;
  partsOf(container: JsonSpan): JsonParts;
}

export interface JsonScanner {
  /** `bytes` is all that has arrived. Only what is new since the last call is read. */
  scan(bytes: Buffer): "open" | "closed" | "invalid";
  /** The document, once its last bracket has been scanned. */
  document(): JsonText | undefined;
}

/** Only large containers near the root are indexed. Any other is scanned again when its parts are asked for. */
const INDEXED = { minBytes: 1024, maxDepth: 32 };
const [QUOTE, BACKSLASH, COMMA, COLON, SPACE] = [0x22, 0x5c, 0x2c, 0x3a, 0x20];
const [OPEN_BRACKET, CLOSE_BRACKET, OPEN_BRACE, CLOSE_BRACE] = [0x5b, 0x5d, 0x7b, 0x7d];
const byteTable = (pattern: RegExp): Uint8Array =>
  Uint8Array.from({ length: 256 }, (_, byte) => Number(pattern.test(String.fromCharCode(byte))));
const IS_DIGIT = byteTable(/\d/);
/** The bytes of numbers and literals. Their spelling is not checked, so Python's NaN and Infinity pass. */
const IS_WORD = byteTable(/[\w.+-]/);

/** The next quote or control character that is not escaped, or a place at or past the end. */
function skipString(bytes: Buffer, from: number): number {
  let at = from;
  for (const { length } = bytes; at < length; at++) {
    const byte = bytes[at] as number;
    if (byte === BACKSLASH) at++;
    else if (byte === QUOTE || byte < SPACE) break;
  }
  return at;
}

/** Where the parts of a container start, by the container's own start. */
type PartIndex = Map<number, Int32Array>;

/** Scans the object or array whose bracket is at `start`, in one pass. `maxParts` bounds the memory for its index. */
export function createJsonScanner(start: number, maxParts = Infinity, index: PartIndex = new Map()): JsonScanner {
  /** A stack of the starts of all parts of the open containers, and the height at which each container's begin. */
  let starts = new Int32Array(64);
  const bases: number[] = [];
  let saved = { at: start, height: 0, isInString: false, isAfterValue: false };
  let indexedParts = 0;
  let status: ReturnType<JsonScanner["scan"]> = "open";
  let closed: Buffer | undefined;

  function advance(bytes: Buffer): typeof status {
    // The loop runs several times faster on local variables.
    let { at, height, isInString, isAfterValue } = saved;
    let base = bases.at(-1) ?? 0;
    let isInObject = base > 0 && bytes[starts[base - 1] as number] === OPEN_BRACE;
    for (const { length } = bytes; at < length; at++) {
      if (isInString) {
        at = skipString(bytes, at);
        if (at >= length) break;
        if (bytes[at] !== QUOTE) return "invalid";
        isInString = false;
        continue;
      }
      const byte = bytes[at] as number;
      if (byte <= SPACE || (IS_WORD[byte] && IS_WORD[bytes[at - 1] as number])) continue;
      const hasOpenKey = isInObject && (height - base) % 2 === 1;
      if (byte === COMMA || byte === COLON) {
        if (!isAfterValue || hasOpenKey !== (byte === COLON)) return "invalid";
        isAfterValue = false;
      } else if (byte === CLOSE_BRACE || byte === CLOSE_BRACKET) {
        if (isInObject !== (byte === CLOSE_BRACE) || hasOpenKey || (!isAfterValue && height > base)) return "invalid";
        const opened = starts[base - 1] as number;
        if (opened === start || (at - opened > INDEXED.minBytes && bases.length <= INDEXED.maxDepth)) {
          index.set(opened, starts.slice(base, height));
          indexedParts += height - base;
        }
        if (opened === start) {
          closed = bytes.subarray(0, at + 1);
          return "closed";
        }
        height = base;
        bases.pop();
        base = bases[bases.length - 1] as number;
        isInObject = bytes[starts[base - 1] as number] === OPEN_BRACE;
        isAfterValue = true;
      } else {
        if (isAfterValue || (isInObject && !hasOpenKey && byte !== QUOTE)) return "invalid";
        if (height + indexedParts > maxParts) return "invalid";
        if (height === starts.length) {
          const larger = new Int32Array(2 * height);
          larger.set(starts);
          starts = larger;
        }
        starts[height++] = at;
        isInString = byte === QUOTE;
        isAfterValue = byte !== OPEN_BRACE && byte !== OPEN_BRACKET;
        if (!isAfterValue) {
          base = height;
          bases.push(base);
          isInObject = byte === OPEN_BRACE;
        } else if (!isInString && !IS_WORD[byte]) return "invalid";
      }
    }
    saved = { at, height, isInString, isAfterValue };
    return "open";
  }

  return {
    scan(bytes) {
      if (status === "open") status = advance(bytes);
      return status;
    },
    document: () => closed && documentOf(closed, start, index),
  };
}

function documentOf(bytes: Buffer, start: number, index: PartIndex): JsonText {
  const isBetweenParts = (byte = 0): boolean => byte <= SPACE || byte === COMMA || byte === COLON;

  function partsOf(container: JsonSpan): JsonParts {
    if (!index.has(container.start)) createJsonScanner(container.start, Infinity, index).scan(bytes);
    const starts = index.get(container.start) as Int32Array;
    return {
      length: starts.length,
      at(part) {
        let end = starts[part + 1] ?? container.end - 1;
        while (isBetweenParts(bytes[end - 1])) end--;
        return { start: starts[part] as number, end };
      },
    };
  }

  return {
    root: { start, end: bytes.length },
    textOf: (span) => bytes.toString("utf8", span.start, span.end),
    firstCharacterOf: (span) => String.fromCharCode(bytes[span.start] as number),
    hasDigit(span) {
      for (let at = span.start; at < span.end; at++) if (IS_DIGIT[bytes[at] as number]) return true;
      return false;
    },
    partsOf,
  };
}

/** The object or array whose bracket is at `start`. Whatever follows it is ignored. */
export function readJson(bytes: Buffer, start: number): JsonText | undefined {
  const scanner = createJsonScanner(start);
  scanner.scan(bytes);
  return scanner.document();
}

/** A quick test for a number that a double can't hold, or a key that is a number. */
const MAY_CHANGE = /[:,[]\s*-?(?:[\d.]{16}|[\d.]+[eE]\+?\d{3})|[{,]\s*"\d+"\s*:/;

/** Writes `value`, an object that was parsed from `original` and then edited. The rest keeps its digits and its order. */
export function rewriteJson(original: string, value: Json): string {
  const json = MAY_CHANGE.test(original) && readJson(Buffer.from(original), original.indexOf("{"));
  if (!json) return JSON.stringify(value);
  const { root, textOf, firstCharacterOf, partsOf } = json;

  function write(now: Json, span: JsonSpan | undefined): string {
    if (span && typeof now === "number" && Number(textOf(span)) === now) return textOf(span);
    if (!span || firstCharacterOf(span) !== (Array.isArray(now) ? "[" : isObject(now) && "{"))
      return JSON.stringify(now) ?? "null";
    const parts = partsOf(span);
    if (Array.isArray(now))
      return `[${now.map((item, index) => write(item, index < parts.length ? parts.at(index) : undefined))}]`;
    const members = new Map<string, JsonSpan>();
    for (let index = 0; index < parts.length; index += 2)
      members.set(JSON.parse(textOf(parts.at(index))), parts.at(index + 1));
    const keys = [...new Set([...members.keys(), ...Object.keys(now)])].filter(
      (key) => Object.hasOwn(now, key) && now[key] !== undefined,
    );
    return `{${keys.map((key) => `${JSON.stringify(key)}:${write(now[key], members.get(key))}`)}}`;
  }
  return write(value, root);
}
