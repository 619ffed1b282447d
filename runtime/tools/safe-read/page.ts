// Lays out one file's lines within a budget, and says how to go on.

import { isUtf8 } from "node:buffer";
import { characterEdge, NEWLINE } from "../../../src/truncate/bytes.ts";
import type { Limit } from "../../../src/truncate/ends.ts";
import { beforeOpenSecret, safeStart } from "../../../src/truncate/secrets.ts";
import { count, printable } from "../../../src/util/printable.ts";
import type { Range } from "./range.ts";
import type { FileSlice } from "./slice.ts";

export interface PageLayout {
  numbered: boolean;
  /** Whether to say how to read on when all that was asked for is shown. Among many files that is only noise. */
  offersMore: boolean;
  /** The command that reads another range of this file. */
  commandFor(range: Range): string;
}

interface Shown {
  text: string;
  /** Whole lines, and the bytes of the slice that were used up. */
  lines: number;
  bytes: number;
  endsMidLine: boolean;
}

/** A page shows at least this much of a line, whatever the budget, so that following the advice always leads on. */
const MIN_PIECE_BYTES = 16;

const row = (bytes: Buffer, line: number, { numbered }: PageLayout): string =>
  `${numbered ? `${line}\t` : ""}${bytes.toString().split("\t").map(printable).join("\t")}\n`;

/** How much of a line fits. It is searched for, since escapes and invalid bytes grow when they are shown. */
function fittingLength(bytes: Buffer, fits: (piece: Buffer) => boolean): number {
  let [low, high] = [Math.min(MIN_PIECE_BYTES, bytes.length), bytes.length];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (fits(bytes.subarray(0, characterEdge(bytes, middle, -1)))) low = middle;
    else high = middle - 1;
  }
  return characterEdge(bytes, low, -1);
}

function fill({ bytes, line }: FileSlice, room: Limit, layout: PageLayout): Shown {
  const shown: Shown = { text: "", lines: 0, bytes: 0, endsMidLine: false };
  let left = room.bytes;
  while (shown.bytes < bytes.length && shown.lines < Math.max(1, room.lines)) {
    const lineEnd = bytes.indexOf(NEWLINE, shown.bytes);
    const end = lineEnd < 0 ? bytes.length : lineEnd;
    const content = bytes.subarray(shown.bytes, end > shown.bytes && bytes[end - 1] === 0x0d ? end - 1 : end);
    const text = row(content, line + shown.lines, layout);
    // A slice is longer than the budget, so a line that it cuts short never fits.
    const cost = Math.max(Buffer.byteLength(text), end - shown.bytes);
    if (cost > left) {
      if (shown.lines > 0) break;
      const most = fittingLength(content, (piece) => Buffer.byteLength(row(piece, line, layout)) <= left);
      const length =
        (isUtf8(content.subarray(0, most)) && Buffer.byteLength(safeStart(content.toString(), most))) || most;
      const piece = row(content.subarray(0, length), line, layout);
      if (length < content.length) return { text: piece, lines: 0, bytes: length, endsMidLine: true };
    }
    left -= cost;
    shown.text += text;
    shown.lines++;
    shown.bytes = Math.min(end + 1, bytes.length);
  }
  return shown;
}

/** Ends a page before a secret that it would split, unless the next page would have no more room for it. */
function fillSafely(slice: FileSlice, limit: number | undefined, room: Limit, layout: PageLayout): Shown {
  const shown = fill(slice, room, layout);
  const text = slice.bytes.toString("latin1");
  const { length } = beforeOpenSecret(text.slice(0, shown.bytes), text.slice(shown.bytes));
  const isAsAsked = shown.bytes >= slice.bytes.length || shown.lines === limit;
  if (length === shown.bytes || isAsAsked || (length === 0 && layout.offersMore)) return shown;
  const before = fill({ ...slice, bytes: slice.bytes.subarray(0, length) }, room, layout);
  const endsMidLine = length > 0 && slice.bytes[length - 1] !== NEWLINE;
  return { ...before, lines: before.lines - Number(endsMidLine), endsMidLine };
}

function nextRange(slice: FileSlice, shown: Shown, limit: number | undefined): Range {
  // What is left of the lines asked for or, once they are all shown, as many again.
  const left = limit === undefined ? undefined : limit - shown.lines || limit;
  // A number from the end means another line as soon as the log grows; a byte does not.
  return shown.endsMidLine || slice.line < 0
    ? { cursor: slice.byte + shown.bytes, limit: left }
    : { offset: slice.line + shown.lines, limit: left };
}

function footer(slice: FileSlice, shown: Shown, limit: number | undefined, layout: PageLayout): string {
  const left = slice.fileSize - slice.byte - shown.bytes;
  if (left <= 0 || (shown.lines === limit && !layout.offersMore)) return "";
  const what = shown.endsMidLine ? `line ${slice.line} goes on` : `stopped after line ${slice.line + shown.lines - 1}`;
  const command = layout.commandFor(nextRange(slice, shown, limit));
  return `[LLM Stream Guard: ${what}, ${count(left, "byte")} left] Continue with: ${command}\n`;
}

function preface({ line, byte, bytes, startsMidLine }: FileSlice, { numbered }: PageLayout): string {
  // The slice may begin and end inside a character.
  const whole = bytes.subarray(byte > 0 ? characterEdge(bytes, 0, 1) : 0, characterEdge(bytes, bytes.length - 1, -1));
  const notes = [
    ...(line < 0 && numbered ? ["lines are numbered from the end of this large file"] : []),
    ...(isUtf8(whole)
      ? []
      : ["this is not UTF-8, so some bytes show as \ufffd. Convert it first, as with iconv -f cp1252 -t UTF-8"]),
    ...(startsMidLine ? [`line ${line} is shown from byte ${byte} of the file on`] : []),
  ];
  return notes.length > 0 ? `[LLM Stream Guard: ${notes.join("; ")}]\n` : "";
}

export function renderPage(slice: FileSlice, limit: number | undefined, budget: Limit, layout: PageLayout): string {
  const before = preface(slice, layout);
  const bytes = budget.bytes - Buffer.byteLength(before);
  const lines = budget.lines - (before ? 1 : 0);
  // The footer's length depends on where the page ends, so the room for it grows until it is enough.
  for (let reserved = 0; ; ) {
    const room = { bytes: bytes - reserved, lines: Math.min(limit ?? Infinity, lines - (reserved > 0 ? 1 : 0)) };
    const shown = fillSafely(slice, limit, room, layout);
    const after = footer(slice, shown, limit, layout);
    if (Buffer.byteLength(after) <= reserved) return before + shown.text + after;
    reserved = Buffer.byteLength(after);
  }
}
