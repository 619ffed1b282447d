// One direction of a conversation in lines of JSON. A line that nobody takes goes on byte for byte, and in order.
import { isObject, type Json, tryParse } from "../../json/json.ts";

/** Four times the longest line that the gateway takes of Claude. A longer one goes on unread, as it comes. */
const MAX_LINE_BYTES = 32 * 1024 * 1024;
const NEWLINE = 0x0a;

export interface LineFilter {
  /** Returns what goes on for now. */
  push(chunk: Buffer): Buffer;
  /** Puts a message between two lines: before the one that is being read, if there is one. */
  add(message: Json): void;
  /** Returns a last line that has no end. */
  end(): Buffer;
}

/** `takes` says whether a message stays behind, and must not throw. `write` gets what is added outside a `push`. */
export function filterLines(takes: (message: Json) => boolean, write: (bytes: Buffer) => void): LineFilter {
  let begun: Buffer[] = [];
  let begunBytes = 0;
  let out: Buffer[] | undefined;
  /** What was added while an unread line was half way through. */
  let waiting: Buffer[] | undefined;

  function rest(): Buffer {
    const bytes = begun.length === 1 ? (begun[0] as Buffer) : Buffer.concat(begun);
    [begun, begunBytes] = [[], 0];
    return bytes;
  }

  function read(piece: Buffer, into: Buffer[]): void {
    const isWhole = piece.at(-1) === NEWLINE;
    begun.push(piece);
    begunBytes += piece.length;
    if (begunBytes > MAX_LINE_BYTES) waiting ??= [];
    if (waiting) {
      into.push(rest(), ...(isWhole ? waiting : []));
      if (isWhole) waiting = undefined;
    } else if (isWhole) {
      const line = rest();
      const message = tryParse(line.toString());
      if (!isObject(message) || !takes(message)) into.push(line);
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
    end: rest,
  };
}
