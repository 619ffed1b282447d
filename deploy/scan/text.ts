import fs from "node:fs";
import { pipeline, type Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { zstd } from "../../src/openclaw/session-database.ts";

export const STANDARD_INPUT = "-";

function bytesOf(file: string): Readable {
  if (file === STANDARD_INPUT) return process.stdin;
  const unpack = /\.zst$/i.test(file) ? zstd().createZstdDecompress() : /\.gz$/i.test(file) && createGunzip();
  // A failure reaches the reader through the last stream.
  return unpack ? pipeline(fs.createReadStream(file), unpack, () => {}) : fs.createReadStream(file);
}

/** PowerShell's `>` writes UTF-16, with a byte order mark. */
function encodingOf([first, second]: Uint8Array): string {
  if (first === 0xff && second === 0xfe) return "utf-16le";
  return first === 0xfe && second === 0xff ? "utf-16be" : "utf-8";
}

/** The text of a file, piece by piece. A NUL marks a binary file, except in a saved reply, which may hold one. */
export async function* textOf(file: string, { mayHoldNul }: { mayHoldNul: boolean }): AsyncGenerator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  for await (const chunk of bytesOf(file)) {
    decoder ??= new TextDecoder(encodingOf(chunk));
    const piece = decoder.decode(chunk, { stream: true });
    if (!mayHoldNul && piece.includes("\0")) throw new Error("this is not text. Unpack it, or save it as UTF-8");
    yield piece;
  }
  yield decoder?.decode() ?? "";
}
