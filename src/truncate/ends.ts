// The two ends of an output that stay.
import { NEWLINE } from "./bytes.ts";
import { afterOpenSecret, beforeOpenSecret, SECRET_REACH, safeEnd, safeStart } from "./secrets.ts";
import { onTerminal } from "./terminal.ts";

export interface Limit {
  bytes: number;
  lines: number;
}

/** What a cut keeps, and by how much an output may pass that and still stay whole. */
export interface Cap extends Limit {
  slack: Limit;
}

export const NO_SLACK: Limit = { bytes: 0, lines: 0 };

export const mostWhole = ({ bytes, lines, slack }: Cap): Limit => ({
  bytes: bytes + slack.bytes,
  lines: lines + slack.lines,
});

/** What stays of a command's flood. safe_exec and safe_read keep within it so as not to be cut again. */
export const COMMAND_LIMIT: Limit = { bytes: 8192, lines: 200 };

/** A display that is redrawn without end is followed this far, which takes some 10 ms. */
const MAX_SCANNED_LINES = 5000;

export interface End {
  /** Lines with their newlines. The one beside the cut may be a part of a line. */
  pieces: string[];
  bytes: number;
  /** Lines that are there whole. */
  lines: number;
  /** Whether the piece beside the cut is only a part of its line. */
  isSplit: boolean;
  isFull: boolean;
  /** Lines that were read for it, those that were drawn over too. */
  scanned: number;
  metBinary: boolean;
}

/** `lines` may be Infinity. */
export function splitLimit({ bytes, lines }: Limit, tailShare: number): { head: Limit; tail: Limit } {
  const most = Math.min(lines, Number.MAX_SAFE_INTEGER);
  const tail = { bytes: Math.round(bytes * tailShare), lines: Math.round(most * tailShare) };
  return { head: { bytes: bytes - tail.bytes, lines: most - tail.lines }, tail };
}

export const less = (limit: Limit, spent: Limit): Limit => ({
  bytes: Math.max(0, limit.bytes - spent.bytes),
  lines: Math.max(0, limit.lines - spent.lines),
});

export function emptyEnd({ bytes, lines }: Limit): End {
  return {
    pieces: [],
    bytes: 0,
    lines: 0,
    isSplit: false,
    isFull: bytes < 1 || lines < 1,
    scanned: 0,
    metBinary: false,
  };
}

/** Adds a line, and says whether all of it went in. A line is split only if stopping short would waste half the room. */
function add(end: End, limit: Limit, line: string, shorten: (text: string, bytes: number) => string): boolean {
  const room = limit.bytes - end.bytes;
  const fits = line.length <= room && Buffer.byteLength(line) <= room;
  const piece = fits ? line : room > limit.bytes / 2 ? shorten(line, room) : "";
  end.pieces.push(piece);
  end.bytes += Buffer.byteLength(piece);
  if (fits) end.lines++;
  end.isSplit = !fits && piece !== "";
  end.isFull = !fits || end.lines >= limit.lines;
  return fits;
}

/** For an end whose last piece went in whole, but was only a part of a line to begin with. */
export function markSplit(end: End): void {
  end.lines--;
  end.isSplit = true;
}

/** Gives the head the first lines of `block`, and returns how many bytes those that it took whole had. */
export function growHead(head: End, limit: Limit, block: Buffer): number {
  let start = 0;
  while (!head.isFull && start < block.length) {
    const newline = block.indexOf(NEWLINE, start);
    const stop = newline < 0 ? block.length : newline;
    const { text, redraws, isBinary } = onTerminal(block.subarray(start, stop));
    if (isBinary) {
      head.isFull = head.metBinary = true;
      break;
    }
    if (redraws > 0 && head.scanned > MAX_SCANNED_LINES) {
      head.isFull = true;
      break;
    }
    head.scanned++;
    for (const gone of redraws > 0 ? head.pieces.splice(-redraws) : []) {
      head.bytes -= Buffer.byteLength(gone);
      head.lines--;
    }
    if (add(head, limit, newline < 0 ? text : `${text}\n`, safeStart)) start = Math.min(stop + 1, block.length);
  }
  return start;
}

function refill(end: End, text: string, isSplit: boolean): void {
  end.pieces = text.match(/[^\n]*\n|[^\n]+/g) ?? [];
  Object.assign(end, { bytes: Buffer.byteLength(text), lines: end.pieces.length - Number(isSplit), isSplit });
}

/** For a head that gets no more lines. `rest` is what follows the lines that it took whole. */
export function closeHead(head: End, rest: string): void {
  const text = head.pieces.join("");
  const safe = beforeOpenSecret(text, head.isSplit ? "" : rest);
  if (safe !== text) refill(head, safe, safe !== "" && !safe.endsWith("\n"));
}

/** The tail of `block`, and where the lines that it holds whole begin. `head` is the text that precedes `block`. */
export function takeTail(limit: Limit, block: Buffer, startsMidLine: boolean, head = ""): { tail: End; start: number } {
  const tail = emptyEnd(limit);
  let start = block.length;
  let hidden = 0;
  while (!tail.isFull && start > 0) {
    const ending = block[start - 1] === NEWLINE ? "\n" : "";
    const stop = start - ending.length;
    const from = stop > 0 ? block.lastIndexOf(NEWLINE, stop - 1) + 1 : 0;
    const { text, redraws, isBinary } = onTerminal(block.subarray(from, stop));
    if (isBinary) {
      tail.metBinary = true;
      break;
    }
    if (hidden > 0 && ++tail.scanned > MAX_SCANNED_LINES) break;
    if (hidden > 0) hidden--;
    else if (!add(tail, limit, text + ending, safeEnd)) break;
    else if (from === 0 && startsMidLine) markSplit(tail);
    hidden += redraws;
    start = from;
  }
  const text = tail.pieces.reverse().join("");
  const edge = Math.max(0, start - (tail.isSplit ? Buffer.byteLength(tail.pieces[0] ?? "") : 0));
  const safe = afterOpenSecret(text, head + block.toString("utf8", Math.max(0, edge - SECRET_REACH), edge));
  if (safe !== text) refill(tail, safe, safe !== "" && text.at(-safe.length - 1) !== "\n");
  return { tail, start };
}
