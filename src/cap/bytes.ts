export const NEWLINE = 0x0a;

const isContinuation = (byte: number | undefined): boolean => byte !== undefined && (byte & 0xc0) === 0x80;

/** The nearest place at or before (`step` -1) or after (`step` 1) `index` that is not inside a UTF-8 character. */
export function characterEdge(bytes: Uint8Array, index: number, step: 1 | -1): number {
  let edge = index;
  while (isContinuation(bytes[edge]) && Math.abs(edge - index) < 3 && edge > 0) edge += step;
  return edge;
}

/** The start of `text`, in at most `limit` bytes. */
export function firstBytes(text: string, limit: number): string {
  const bytes = Buffer.from(text.slice(0, limit + 1));
  return bytes.toString("utf8", 0, characterEdge(bytes, limit, -1));
}

/** The end of `text`, in at most `limit` bytes. */
export function lastBytes(text: string, limit: number): string {
  const bytes = Buffer.from(text.slice(-limit - 1));
  return bytes.toString("utf8", characterEdge(bytes, Math.max(0, bytes.length - limit), 1));
}

/** Words that can be summed before a byte-wide counter could overflow. */
const WORDS_PER_SUM = 127;

function countInWords(words: Int32Array): number {
  let count = 0;
  for (let start = 0; start < words.length; start += WORDS_PER_SUM) {
    const end = Math.min(start + WORDS_PER_SUM, words.length);
    let lanes = 0;
    for (let index = start; index < end; index++) {
      const word = (words[index] as number) ^ 0x0a0a0a0a;
      lanes = (lanes + ((~(((word & 0x7f7f7f7f) + 0x7f7f7f7f) | word) >>> 7) & 0x01010101)) | 0;
    }
    count += (lanes & 0xff) + ((lanes >>> 8) & 0xff) + ((lanes >>> 16) & 0xff) + (lanes >>> 24);
  }
  return count;
}

/** Takes four bytes a step: a call of `indexOf` for each line is ten times slower on short lines. */
export function countNewlines(bytes: Uint8Array): number {
  const lead = Math.min(-bytes.byteOffset & 3, bytes.length);
  const words = (bytes.length - lead) >>> 2;
  let count = words > 0 ? countInWords(new Int32Array(bytes.buffer, bytes.byteOffset + lead, words)) : 0;
  for (let index = 0; index < lead; index++) if (bytes[index] === NEWLINE) count++;
  for (let index = lead + words * 4; index < bytes.length; index++) if (bytes[index] === NEWLINE) count++;
  return count;
}
