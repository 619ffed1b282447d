// Finds where a range starts, and what that line is called, in constant memory.
import { countNewlines, NEWLINE } from "../../../src/truncate/bytes.ts";
import type { Source } from "./source.ts";

const CHUNK_BYTES = 128 * 1024;
/** Counting this much takes a few milliseconds. Further into a file, lines near its end are numbered from the end. */
const QUICK_COUNT_BYTES = 8 * 1024 * 1024;

export interface Place {
  byte: number;
  /** From 1 or, in the end of a large file, negative: the last line is -1. */
  line: number;
}

/** Walks from `byte` until it has passed `lines` line ends or reached `end`. */
function walk(source: Source, byte: number, end: number, lines = Infinity): { byte: number; passed: number } {
  let passed = 0;
  while (byte < end && passed < lines) {
    const chunk = source.read(byte, Math.min(CHUNK_BYTES, end - byte));
    if (chunk.length === 0) break;
    const inChunk = countNewlines(chunk);
    if (passed + inChunk >= lines) {
      let at = 0;
      for (; passed < lines; passed++) at = chunk.indexOf(NEWLINE, at) + 1;
      return { byte: byte + at, passed };
    }
    passed += inChunk;
    byte += chunk.length;
  }
  return { byte, passed };
}

// The last byte never starts a new line, whether or not it is a line end.
const linesFrom = (source: Source, byte: number): number => walk(source, byte, source.size - 1).passed + 1;
const lineAt = (source: Source, byte: number): number => walk(source, 0, byte).passed + 1;

/** The start of a line, or the number of lines when the file has fewer. */
export function seekLine(source: Source, line: number): Place | { lines: number } {
  const { byte, passed } = walk(source, 0, source.size - 1, line - 1);
  return passed === line - 1 ? { byte, line } : { lines: passed + 1 };
}

/** The start of the last `lines` lines, or of the file when it has fewer. */
export function seekFromEnd(source: Source, lines: number): Place {
  let passed = 0;
  for (let end = source.size - 1; end > 0; end -= CHUNK_BYTES) {
    const start = Math.max(0, end - CHUNK_BYTES);
    const chunk = source.read(start, end - start);
    for (let at = chunk.lastIndexOf(NEWLINE); at >= 0; at = at > 0 ? chunk.lastIndexOf(NEWLINE, at - 1) : -1) {
      if (++passed < lines) continue;
      const byte = start + at + 1;
      return { byte, line: byte <= QUICK_COUNT_BYTES ? lineAt(source, byte) : -lines };
    }
  }
  return { byte: 0, line: 1 };
}

export function seekByte(source: Source, byte: number): Place {
  const fromEnd = byte > QUICK_COUNT_BYTES && source.size - byte <= QUICK_COUNT_BYTES;
  return { byte, line: fromEnd ? -linesFrom(source, byte) : lineAt(source, byte) };
}
