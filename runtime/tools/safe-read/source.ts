import fs from "node:fs";
import { NEWLINE } from "../../../src/truncate/bytes.ts";
import { endRows, RETURN } from "../../../src/truncate/rows.ts";

/** A regular file, read by position so that its size doesn't matter. */
export interface Source {
  size: number;
  /** The bytes are only good until the next call. Fewer come at the end of the file. */
  read(position: number, length: number): Buffer;
}

/** Files in /proc and /sys claim a size of nothing or of one page, so a file this small is read to its real end. */
const DOUBTFUL_SIZE_BYTES = 64 * 1024;
/** The largest of them, /proc/kallsyms, has about 15 MB. Some never end. */
const MAX_UNSIZED_BYTES = 64 * 1024 * 1024;

function refuseUnlessRegular(stat: fs.Stats): void {
  if (stat.isFile()) return;
  if (stat.isDirectory()) throw new Error("it is a directory. Name a file in it, or give a glob in quotes: 'DIR/*'");
  const kind = stat.isFIFO() ? "a pipe" : stat.isSocket() ? "a socket" : "a device";
  throw new Error(`it is ${kind}, which may never end. To bound a stream, use safe_exec --timeout SECONDS`);
}

function inMemory(descriptor: number): Source {
  const chunks: Buffer[] = [];
  for (let size = 0; size <= MAX_UNSIZED_BYTES; ) {
    const chunk = Buffer.allocUnsafe(DOUBTFUL_SIZE_BYTES);
    const length = fs.readSync(descriptor, chunk);
    if (length === 0) {
      const whole = Buffer.concat(chunks);
      return { size, read: (position, wanted) => whole.subarray(position, position + wanted) };
    }
    chunks.push(Buffer.from(chunk.subarray(0, length)));
    size += length;
  }
  throw new Error("it claims to be small, but goes on for more than 64 MB");
}

function onDisk(descriptor: number, size: number): Source {
  let buffer = Buffer.alloc(0);
  return {
    size,
    read(position, wanted) {
      // A log that grows meanwhile is seen as it was when it was opened.
      const length = Math.max(0, Math.min(wanted, size - position));
      if (buffer.length < length) buffer = Buffer.allocUnsafe(length);
      return buffer.subarray(0, fs.readSync(descriptor, buffer, 0, length, position));
    },
  };
}

/** A file whose lines end in CR alone reads as if they ended in LF. */
function withNewlines(source: Source): Source {
  const start = source.read(0, Math.min(DOUBTFUL_SIZE_BYTES, Math.max(0, source.size - 2)));
  if (start.includes(NEWLINE) || start.includes(0) || !start.includes(RETURN)) return source;
  return {
    size: source.size,
    read(position, length) {
      // One more byte shows whether the last is half of a CRLF.
      const bytes = Buffer.from(source.read(position, length + 1));
      endRows(bytes);
      return bytes.subarray(0, length);
    },
  };
}

export function withSource<T>(file: string, use: (source: Source) => T): T {
  // Opening a device can already act on it, and opening a pipe waits for a writer.
  const stat = fs.statSync(file);
  refuseUnlessRegular(stat);
  const descriptor = fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
  try {
    return use(withNewlines(stat.size <= DOUBTFUL_SIZE_BYTES ? inMemory(descriptor) : onDisk(descriptor, stat.size)));
  } finally {
    fs.closeSync(descriptor);
  }
}
