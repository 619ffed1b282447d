// A carriage return alone either redraws a progress bar, or ends a row of a file from an old Mac or a spreadsheet.
import { NEWLINE } from "./bytes.ts";

export const RETURN = 0x0d;
/** A line shorter than this is never taken for rows. */
const MIN_BYTES = 1024;
const SAMPLE_BYTES = 8192;
const PROGRESS =
  /\d ?%|\d ?(?:\/|of) ?\d+(?![\d/])|\/s\b|\bETA\b|[=#█]{3}|\.{3}|^\s*[|/\\⠀-⣿](?: |$)|\b\w+=\s*\d.*\b\w+=\s*\d/;
const DELIMITED = /\t|[,;][^\s\d]|\D[,;]\S|[,;]\d+[,;.]/;

/** In doubt they are rows: a progress bar that is shown costs some room, and rows that are drawn over are lost. */
export function areRows(line: Buffer): boolean {
  const sample = line.toString("utf8", 0, SAMPLE_BYTES);
  if (sample.startsWith("\r") || sample.includes("\x1b") || sample.includes("\0")) return false;
  const pieces = sample.split("\r").slice(0, -1).filter(Boolean);
  const bars = pieces.filter((piece) => PROGRESS.test(piece.slice(0, 200)) && !DELIMITED.test(piece));
  return pieces.length > 1 && bars.length < pieces.length / 2;
}

/** The long lines of `block` that are really rows. With `isRedrawing`, its first line goes on from a progress bar. */
export function rowsIn(block: Buffer, isRedrawing: boolean): Buffer[] {
  const found: Buffer[] = [];
  if (!block.includes(RETURN)) return found;
  for (let start = 0; start + MIN_BYTES < block.length; ) {
    const lastShort = block.lastIndexOf(NEWLINE, start + MIN_BYTES);
    const next = (lastShort >= start ? lastShort : block.indexOf(NEWLINE, start)) + 1 || block.length;
    const line = block.subarray(start, next);
    if (lastShort < start && !(isRedrawing && start === 0) && areRows(line)) found.push(line);
    start = next;
  }
  return found;
}

/** Turns the rows' ends into newlines, in place, and returns how many there were. */
export function endRows(rows: Buffer): number {
  let count = 0;
  for (let at = 0; at < rows.length; at++) {
    if (rows[at] !== RETURN || rows[at + 1] === NEWLINE) continue;
    rows[at] = NEWLINE;
    count++;
  }
  return count;
}
