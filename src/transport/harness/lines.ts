// Filters one direction of a stream of JSON lines. A line that is not intercepted passes byte for byte, and in order.
import { isObject, type Json, tryParse } from "../../json/json.ts";

/** Four times the longest line that OpenClaw 2026.9.6 accepts from Claude. A longer one passes unread, as it arrives. */
const MAX_LINE_BYTES = 32 * 1024 * 1024;
const NEWLINE = 0x0a;

export interface LineFilter {
  /** Returns the bytes to pass on. An unfinished line waits for its end. */
  push(chunk: Buffer): Buffer;
  /** Inserts a message between two lines: before the one that is being read, if there is one. */
  add(message: Json): void;
  /** Returns what is left when the stream ends without a newline. */
  end(): Buffer;
}

/** `intercept` returns true to drop a message, and must not throw. `write` gets what is added outside a `push`. */
export function filterLines(intercept: (message: Json) => boolean, write: (bytes: Buffer) => void): LineFilter {
  let partial: Buffer[] = [];
  let partialBytes = 0;
  let out: Buffer[] | undefined;
  /** Messages that were added in the middle of a line that is too long to read. */
  let waiting: Buffer[] | undefined;

  function takePartial(): Buffer {
    const bytes = partial.length === 1 ? (partial[0] as Buffer) : Buffer.concat(partial);
    [partial, partialBytes] = [[], 0];
    return bytes;
  }

  function read(piece: Buffer, into: Buffer[]): void {
    const isWhole = piece.at(-1) === NEWLINE;
    partial.push(piece);
    partialBytes += piece.length;
    if (partialBytes > MAX_LINE_BYTES) waiting ??= [];
    if (waiting) {
      into.push(takePartial(), ...(isWhole ? waiting : []));
      if (isWhole) waiting = undefined;
    } else if (isWhole) {
      const line = takePartial();
      const message = tryParse(line.toString());
      if (!isObject(message) || !intercept(message)) into.push(line);
    }
  }

  return {
    push(chunk) {
      const pieces: Buffer[] = [];
      out = pieces;
      for (let at = 0; at < chunk.length; ) {
        const end = chunk.indexOf(NEWLINE, at) + 1 || chunk.length;
        read(chunk.subarray(at, end), pieces);
        at = end;
      }
      out = undefined;
      return pieces.length === 1 ? (pieces[0] as Buffer) : Buffer.concat(pieces);
    },
    add(message) {
      const line = Buffer.from(`${JSON.stringify(message)}\n`);
      const queue = waiting ?? out;
      if (queue) queue.push(line);
      else write(line);
    },
    end: takePartial,
  };
}
