// Cuts output that is one JSON document, perhaps with a few lines around it, such as HTTP headers or a warning.
import { type Json, tryParse } from "../json/json.ts";
import { createJsonScanner, type JsonScanner, type JsonText, readJson } from "../json/json-text.ts";
import { countNewlines } from "./bytes.ts";
import { type Cutter, type CutterOptions, createCutter, TAIL_SHARE } from "./cutter.ts";
import { less, NO_SLACK } from "./ends.ts";
import { fitJson, type JsonFit, NOTICE_PLACEHOLDER } from "./json-fit.ts";
import { type Kept, LONG_LINE_ADVICE, LONG_LINE_BYTES, takeNotice, truncated } from "./notice.ts";
import { onTerminal } from "./terminal.ts";

/** How much other text may stand before a document, and how much after it. */
const MAX_SURROUNDING_BYTES = 2048;
/** A command's document is held in memory until it ends. One past either limit is cut as text. */
const MAX_HELD = { bytes: 64 * 1024 * 1024, parts: 8_000_000 };

const JSON_ADVICE = ` ${LONG_LINE_ADVICE}, or jq.`;

/** A line that opens an object or an array, unlike `[INFO]` or `[12:00:01]`. It may follow a byte order mark. */
const OPENING_LINE = /^((?:\xef\xbb\xbf)?[ \t]*)(?:\{|\[\s*(?:["{[]|[\w.+-]+\s*,|$))/m;

/** The place of a document's first bracket, or -1. */
export function findJsonStart(bytes: Buffer): number {
  const match = OPENING_LINE.exec(bytes.toString("latin1", 0, MAX_SURROUNDING_BYTES));
  return match ? match.index + (match[1]?.length ?? 0) : -1;
}

function findJson(bytes: Buffer): JsonText | undefined {
  const start = findJsonStart(bytes);
  return start < 0 ? undefined : readJson(bytes, start);
}

/** Parses an object or array. Returns undefined for any other text. */
export const parseDocument = (text: string): Json =>
  /^\s*[[{]/.test(text) && !text.includes(NOTICE_PLACEHOLDER) ? tryParse(text) : undefined;

/** Fits a value into `fit.bytes`, if shortening its strings and arrays is enough. */
export function fitValue(value: object, fit: JsonFit): string | undefined {
  const text = JSON.stringify(value);
  const json = readJson(Buffer.from(text), 0);
  return json && fitJson(json, { ...fit, hasPlaceholder: text.includes(NOTICE_PLACEHOLDER) });
}

/** Replaces the placeholder in `fitted`, which was made from `wholeBytes`, with the notice. */
export function withNotice(fitted: string, wholeBytes: number, keep: () => Kept, hasLongLines = false): string {
  const removed = wholeBytes - Buffer.byteLength(fitted.replace(NOTICE_PLACEHOLDER, ""));
  return fitted.replace(NOTICE_PLACEHOLDER, () => {
    const kept = keep();
    const advice = hasLongLines && kept.file ? JSON_ADVICE : "";
    return JSON.stringify(truncated(removed, kept) + advice).slice(1, -1);
  });
}

/** Even a cut of spaces gets a notice, since a model may go on to edit the file that it has printed. */
function withPlaceholder(fitted: string): string {
  if (fitted.includes(NOTICE_PLACEHOLDER)) return fitted;
  const before = `${fitted.length > 2 ? "," : ""}${fitted[0] === "{" ? '"...":' : ""}`;
  return `${fitted.slice(0, -1)}${before}"${NOTICE_PLACEHOLDER} Only spaces were cut."${fitted.slice(-1)}`;
}

function plainText(bytes: Buffer): string {
  const lines = bytes.toString("latin1").split("\n");
  const text = lines.map((line) => onTerminal(Buffer.from(line, "latin1")).text).join("\n");
  return text.trim() ? text : "";
}

export type JsonLimit = JsonFit & { lines: number };

/** The shortened document, with a placeholder for its notice, between the lines that surround it. */
function fitOutput(bytes: Buffer, json: JsonText | undefined, limit: JsonLimit): string | undefined {
  if (!json || bytes.length - json.root.end > MAX_SURROUNDING_BYTES) return undefined;
  if (bytes.includes(NOTICE_PLACEHOLDER)) return undefined;
  const [before, after] = [plainText(bytes.subarray(0, json.root.start)), plainText(bytes.subarray(json.root.end))];
  const around = Buffer.from(before + after);
  if (around.length > limit.bytes / 2 || countNewlines(around) >= limit.lines) return undefined;
  const fitted = fitJson(json, { ...limit, bytes: limit.bytes - around.length }, true);
  return fitted && before + withPlaceholder(fitted) + after;
}

const hasLongLines = (bytes: Buffer): boolean => bytes.length > LONG_LINE_BYTES * (countNewlines(bytes) + 1);

function fitText(text: string, limit: JsonLimit): { fitted?: string; bytes: Buffer } {
  const mayBeJson = findJsonStart(Buffer.from(text.slice(0, MAX_SURROUNDING_BYTES))) >= 0;
  const bytes = Buffer.from(mayBeJson ? text : "");
  return { bytes, fitted: fitOutput(bytes, findJson(bytes), limit) };
}

/** Returns undefined for text that is no JSON document, or that can't be shortened as one. */
export function shortenJson(text: string, limit: JsonLimit, keep: () => Kept): string | undefined {
  const { fitted, bytes } = fitText(text, limit);
  return fitted && withNotice(fitted, bytes.length, keep, hasLongLines(bytes));
}

/** Shortens a document that was cut while its command ran. The new notice names the same log, and counts both cuts. */
export function shortenJsonAgain(text: string, limit: JsonLimit): string | undefined {
  const notice = takeNotice(text);
  if (!notice) return undefined;
  const { fitted, bytes } = fitText(notice.rest.replace(JSON_ADVICE, ""), limit);
  return fitted && withNotice(fitted, notice.bytes + bytes.length, () => notice.kept, text.includes(LONG_LINE_ADVICE));
}

export interface JsonCutter extends Cutter {
  /** Whether the output so far stops inside a document. */
  isInDocument(): boolean;
}

/** A cutter that keeps JSON valid. It scans each chunk as it arrives, and frees all once the output is not JSON. */
export function createJsonCutter(options: CutterOptions & Pick<JsonFit, "join">): JsonCutter {
  const cutter = createCutter(options);
  let held: Buffer | undefined = Buffer.alloc(0);
  let length = 0;
  let scanner: JsonScanner | undefined;
  let isOpen = false;

  /** Returns whether the output may still be one document. */
  function scan(bytes: Buffer): boolean {
    // An opening line that has not arrived whole could be misjudged.
    const start = scanner || bytes.length < MAX_SURROUNDING_BYTES ? -1 : findJsonStart(bytes);
    if (start >= 0) scanner = createJsonScanner(start, MAX_HELD.parts);
    if (!scanner) return bytes.length < MAX_SURROUNDING_BYTES;
    const status = scanner.scan(bytes);
    isOpen = status === "open";
    return isOpen || bytes.length - (scanner.document()?.root.end ?? -Infinity) <= MAX_SURROUNDING_BYTES;
  }

  function hold(buffer: Buffer, chunk: Uint8Array): Buffer | undefined {
    const total = length + chunk.length;
    if (total > MAX_HELD.bytes) return undefined;
    const target = total > buffer.length ? Buffer.allocUnsafe(Math.min(MAX_HELD.bytes, 4 * total)) : buffer;
    if (target !== buffer) buffer.copy(target, 0, 0, length);
    target.set(chunk, length);
    length = total;
    return scan(target.subarray(0, length)) ? target : undefined;
  }

  return {
    push(chunk) {
      cutter.push(chunk);
      held &&= hold(held, chunk);
      if (!held) scanner = undefined;
    },
    isInDocument: () => held !== undefined && isOpen,
    end(keep, trailerBytes = 0) {
      const result = cutter.end(keep, trailerBytes);
      const bytes = held?.subarray(0, length);
      if (!bytes || !result.cut) return result;
      const room = less(options, options.spent ?? NO_SLACK);
      const fitted = fitOutput(bytes, scanner ? scanner.document() : findJson(bytes), {
        tailShare: TAIL_SHARE,
        ...options,
        ...room,
      });
      const output = fitted && Buffer.from(withNotice(fitted, length, keep, hasLongLines(bytes)));
      return output && output.length + trailerBytes < length ? { ...result, output } : result;
    },
  };
}
