// Holds a stream of bytes to a limit, in constant memory: a head, a notice with the first error lines, and a tail.
import { characterEdge, countNewlines, NEWLINE } from "./bytes.ts";
import type { Cap } from "./ends.ts";
import { closeHead, emptyEnd, growHead, type Limit, less, mostWhole, NO_SLACK, splitLimit, takeTail } from "./ends.ts";
import { createErrorSearch } from "./error-lines.ts";
import { type Cut, joinCut, type Kept, NOTICE_BYTES, NOTICE_LINES, NOTICE_START, noticeFor } from "./notice.ts";
import { endRows, RETURN, rowsIn } from "./rows.ts";
import { SECRET_REACH } from "./secrets.ts";
import { binaryKind } from "./terminal.ts";

/** The start says what ran and where it first went wrong. How it ended takes less. */
export const TAIL_SHARE = 0.25;

export interface CutterOptions extends Limit, Partial<Pick<Cap, "slack">> {
  /** Set for source code, whose lines are no errors whatever they say. */
  isSource?: boolean;
  /** The notice's allowance, where the caller has made more room for it. */
  noticeBytes?: number;
  /** From 0 (head only) to 1 (tail only), of both bytes and lines. */
  tailShare?: number;
  /** The number of the first line, when the stream is a later part of an output. */
  firstLine?: number;
  /** What the earlier parts have taken of the head. */
  spent?: Limit;
  /** Whether they stopped inside a line. */
  startsMidLine?: boolean;
}

export interface CutterResult {
  /** What to show: the bytes as they came, unless `cut` is there. */
  output: Buffer;
  cut?: Cut;
  /** The size of what came in. A last line without a newline counts. */
  bytes: number;
  lines: number;
}

export interface Cutter {
  /** Copies what it needs, so the caller may reuse `chunk`. */
  push(chunk: Uint8Array): void;
  /**
   * Ends the stream. `keep` is asked where the whole is only if the limit was passed. `trailerBytes` is what the
   * caller will add after a cut: it comes out of the notice's allowance, and counts in "a cut is never longer".
   */
  end(keep: () => Kept, trailerBytes?: number): CutterResult;
}

/** Raw bytes behind the tail: enough for it to fill even when most of them are colours and redraws. */
const LOOK_BACK_BYTES = 256 * 1024;
/** Bytes are judged in blocks of this size, so that neither the result nor the speed depends on how they arrive. */
const BLOCK_BYTES = 768 * 1024;
/** A head that is redrawn for longer than this is closed, since it reads line by line. */
const MAX_HEAD_SCAN_BYTES = 16 * 1024 * 1024;
/** Searching takes longer than piping, so a flood beyond any build's log is searched only this far, and at its end. */
const MAX_SEARCH_BYTES = 128 * 1024 * 1024;

export function createCutter(options: CutterOptions): Cutter {
  const { tailShare = TAIL_SHARE, firstLine = 1, startsMidLine = false, spent = { bytes: 0, lines: 0 } } = options;
  const { bytes: maxBytes, lines: maxLines } = less(options, spent);
  const most = mostWhole({ bytes: maxBytes, lines: maxLines, slack: options.slack ?? NO_SLACK });
  const { head: wholeHead, tail: tailLimit } = splitLimit(options, tailShare);
  const headLimit = less(wholeHead, spent);
  const lookBack = LOOK_BACK_BYTES + options.bytes;
  const capacity = lookBack + Math.max(BLOCK_BYTES, 2 * options.bytes, most.bytes);

  const head = emptyEnd(headLimit);
  const errors = createErrorSearch();
  let window = Buffer.alloc(0);
  let length = 0;
  /** Counted as chunks come, not by the block: the command then refills its pipe meanwhile. */
  let newlines = 0;
  /** What has left the window. */
  const retired = { bytes: 0, endsMidLine: false, isRedrawing: false };
  let kind: string | undefined;
  /** What follows the head's last whole line, in which a secret may go on. */
  let afterHead = "";

  /** Offers the head the start of a block, and returns the rest. */
  function pastHead(block: Buffer): Buffer {
    if (retired.bytes === 0) kind = binaryKind(block);
    if (kind || retired.bytes > MAX_HEAD_SCAN_BYTES) head.isFull = true;
    const rest = block.subarray(growHead(head, headLimit, block));
    afterHead ||= rest.toString("utf8", 0, SECRET_REACH);
    return rest;
  }

  /** `part` lies in the window. */
  function searchForErrors(part: Buffer): void {
    const start = part.byteOffset - window.byteOffset;
    const earlier = window.toString("latin1", Math.max(0, start - SECRET_REACH), start);
    if (!kind && !options.isSource)
      errors.search(part, (at) => firstLine + newlines - countNewlines(window.subarray(start + at, length)), earlier);
  }

  function retireBlock(): void {
    const older = window.subarray(0, capacity - lookBack);
    // A return at its very end may be half of a CRLF.
    for (const rows of rowsIn(older.subarray(0, -1), retired.isRedrawing)) newlines += endRows(rows);
    const after = (byte: number): number | undefined => {
      const end = older.lastIndexOf(byte) + 1;
      return end > older.length / 2 ? end : undefined;
    };
    const edge = after(NEWLINE) ?? after(RETURN);
    const block = window.subarray(0, edge ?? characterEdge(window, older.length, -1));
    // What comes before a carriage return is about to be drawn over.
    const isRedrawn = block.at(-1) === RETURN;
    const rest = pastHead(isRedrawn ? block.subarray(0, block.lastIndexOf(NEWLINE) + 1) : block);
    if (!edge) head.isFull = true;
    if (retired.bytes < MAX_SEARCH_BYTES) searchForErrors(rest);
    retired.bytes += block.length;
    retired.endsMidLine = !edge;
    retired.isRedrawing = isRedrawn;
    window.copyWithin(0, block.length, length);
    length -= block.length;
  }

  function push(chunk: Uint8Array): void {
    for (let start = 0; start < chunk.length; ) {
      if (length === capacity) retireBlock();
      const part = chunk.subarray(start, start + capacity - length);
      if (length + part.length > window.length) {
        const larger = Buffer.allocUnsafe(Math.min(capacity, Math.max(length + part.length, 4 * length)));
        window.copy(larger, 0, 0, length);
        window = larger;
      }
      window.set(part, length);
      newlines += countNewlines(part);
      length += part.length;
      start += part.length;
    }
  }

  const lineCount = (): number => newlines + (length > 0 && window[length - 1] !== NEWLINE ? 1 : 0);

  function cutRest(bytes: number): Cut {
    // The bytes may yet be wanted as they came.
    window = Buffer.from(window.subarray(0, length));
    for (const rows of rowsIn(window, retired.isRedrawing)) newlines += endRows(rows);
    const rest = pastHead(window);
    const wholeLines = head.pieces.slice(0, head.lines).join("");
    closeHead(head, afterHead);
    const { tail, start } = takeTail(tailLimit, rest, retired.endsMidLine, wholeLines);
    searchForErrors(rest.subarray(0, start));
    const gap = {
      bytes: bytes - head.bytes - tail.bytes,
      lines: Math.max(0, lineCount() - head.lines - tail.lines),
      firstLine: firstLine + head.lines,
      startsMidLine: head.isSplit || (startsMidLine && head.bytes === 0),
      endsMidLine: tail.isSplit,
      errors: errors.chosen(),
      binary: kind ?? (head.metBinary || tail.metBinary ? "of no known format" : undefined),
    };
    return { head: head.pieces.join(""), gap, tail: tail.pieces.join("") };
  }

  function end(keep: () => Kept, trailerBytes = 0): CutterResult {
    const last = window.subarray(0, length);
    const bytes = retired.bytes + length;
    const lines = lineCount();
    // Output from safe_exec is cut already, and a second cut would lose its notice.
    const isCut = bytes <= maxBytes + NOTICE_BYTES && lines <= maxLines + NOTICE_LINES && last.includes(NOTICE_START);
    if (isCut || (bytes <= most.bytes && lines <= most.lines)) return { output: last, bytes, lines };
    const cut = cutRest(bytes);
    const notice = noticeFor(cut.gap, keep(), (options.noticeBytes ?? NOTICE_BYTES) - 1 - trailerBytes);
    const output = Buffer.from(joinCut(cut, notice));
    const gainsNothing = retired.bytes === 0 && output.length + trailerBytes >= bytes;
    return gainsNothing ? { output: last, bytes, lines } : { output, cut, bytes, lines };
  }

  return { push, end };
}
