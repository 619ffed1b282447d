// biome-ignore-all lint/suspicious/noControlCharactersInRegex: control characters are this file's subject
import { isUtf8 } from "node:buffer";

/** One line of output as a terminal would leave it. */
export interface TerminalLine {
  text: string;
  /** How many of the lines before it this one draws over. */
  redraws: number;
  isBinary: boolean;
}

/** Compressed data is over half control and invalid bytes; `find -print0` and Latin-1 text are under a fifth. */
const BINARY_SHARE = 0.3;
const SAMPLE_CHARS = 1024;
/** The last drawing of a line is looked for among those that end this near to its end. */
const RECENT_CHARS = 16_384;

const NOT_PLAIN = /[\0-\x08\x0b-\x1f\x7f\ufffd]/;
const NEVER_IN_TEXT = /[\0-\x06\x0e-\x1a\x1c-\x1f]/g;
const BACK_TO_START = /\r|\x1b\[(?:[01]?G|2K)/;
const UP_OR_DOWN = /\x1b\[(\d{0,4})([ABF])/g;
/**
 * ECMA-48's three forms: a control sequence, a string such as a title or a link, and a short escape. Node's
 * `stripVTControlCharacters` takes quadratic time on some lines, leaves parts of codes, and eats the letter after ESC 7.
 */
const ESCAPE = /\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]PX^_][^\x07\x1b]*(?:\x07|\x1b\\)|[ -/]*[0-~])/g;

function looksBinary(text: string): boolean {
  const sample = text.slice(0, SAMPLE_CHARS);
  const controls = sample.match(NEVER_IN_TEXT)?.length ?? 0;
  return controls > 1 && controls + (sample.match(/\ufffd/g)?.length ?? 0) > sample.length * BINARY_SHARE;
}

function linesClimbed(text: string): number {
  let climbed = 0;
  for (const [, count, way] of text.matchAll(UP_OR_DOWN)) climbed += (Number(count) || 1) * (way === "B" ? -1 : 1);
  return Math.max(0, climbed);
}

function applyBackspaces(text: string): string {
  const kept: string[] = [];
  for (const character of text) {
    if (character === "\b") kept.pop();
    else kept.push(character);
  }
  return kept.join("");
}

function lastDrawing(text: string): string {
  const recent = text.slice(text.lastIndexOf("\r", text.length - RECENT_CHARS) + 1);
  for (const drawing of recent.split(BACK_TO_START).reverse()) {
    const plain = drawing.replace(ESCAPE, "");
    if (plain) return plain.includes("\b") ? applyBackspaces(plain) : plain;
  }
  return "";
}

/** `raw` is a line without its newline. The text is never longer than it. */
export function onTerminal(raw: Buffer): TerminalLine {
  const decoded = raw.toString();
  if (!NOT_PLAIN.test(decoded)) return { text: decoded, redraws: 0, isBinary: false };
  if (looksBinary(decoded)) return { text: "", redraws: 0, isBinary: true };
  const text = lastDrawing(isUtf8(raw) ? decoded : decoded.replaceAll("\ufffd", "?"))
    .replaceAll("\0", " ")
    .replace(/[\0-\x08\x0b-\x1f\x7f]/g, "");
  return { text, redraws: linesClimbed(decoded), isBinary: false };
}

/** Whether a terminal would show all of `bytes`, as they are. */
export const isPlain = (bytes: Buffer): boolean => !NOT_PLAIN.test(bytes.toString().replaceAll("\r\n", "\n"));

const SIGNATURES: [start: string, kind: string][] = [
  ["\x7fELF", "an ELF executable"],
  ["\x89PNG", "a PNG image"],
  ["\xff\xd8\xff", "a JPEG image"],
  ["\x1f\x8b", "gzip data"],
  ["\x28\xb5\x2f\xfd", "zstd data"],
  ["\xfd7zXZ", "xz data"],
  ["PK\x03\x04", "a zip archive"],
  ["%PDF-", "a PDF document"],
  ["SQLite format 3\0", "an SQLite database"],
  ["\xff\xfe", "UTF-16 text"],
  ["\xfe\xff", "UTF-16 text"],
];

/** Names the binary format that `bytes` start with, if it is a common one. */
export function binaryKind(bytes: Buffer): string | undefined {
  const start = bytes.toString("latin1", 0, 16);
  return SIGNATURES.find(([signature]) => start.startsWith(signature))?.[1];
}
