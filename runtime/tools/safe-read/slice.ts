import { NEWLINE } from "../../../src/truncate/bytes.ts";
import { binaryKind } from "../../../src/truncate/terminal.ts";
import { count } from "../../../src/util/printable.ts";
import type { Range } from "./range.ts";
import { type Place, seekByte, seekFromEnd, seekLine } from "./seek.ts";
import type { Source } from "./source.ts";

/** The bytes from the start of a range on: more than any page can show, unless the file ends first. */
export interface FileSlice extends Place {
  bytes: Buffer;
  fileSize: number;
  startsMidLine: boolean;
}

/** Git's rule: a file is binary if this much of its start holds a NUL. */
const SNIFF_BYTES = 8000;
/** Covers what a page reads past its budget: a byte order mark, and the rest of a character or of a CRLF. */
const LOOKAHEAD_BYTES = 8;
const BYTE_ORDER_MARK = Buffer.from("\ufeff");

const isBinaryAt = (source: Source, byte: number): boolean => source.read(byte, SNIFF_BYTES).includes(0);

function describeBinary(source: Source): string {
  const kind = binaryKind(source.read(0, SNIFF_BYTES));
  const advice = kind?.startsWith("UTF-16") ? "Convert it with iconv -f UTF-16 -t UTF-8" : "Try file, strings or xxd";
  return `is binary (${kind ? `${kind}, ` : ""}${count(source.size, "byte")}), so it is not shown. ${advice}`;
}

/** The slice, or the end of a sentence about the file that says why there is none. */
export function takeSlice(source: Source, { offset = 1, cursor }: Range, maxBytes: number): FileSlice | string {
  if (source.size === 0) return "is empty";
  if (cursor !== undefined && cursor >= source.size) {
    return `has ${count(source.size, "byte")}, so cursor ${cursor} is past the end`;
  }
  // A log that was emptied under its writer starts with NULs, and its end is still worth reading.
  const startsBinary = isBinaryAt(source, 0);
  const isKnownFormat = binaryKind(source.read(0, SNIFF_BYTES)) !== undefined;
  if (isKnownFormat || (startsBinary && cursor === undefined && offset > 0)) return describeBinary(source);

  const byLine = () => (offset < 0 ? seekFromEnd(source, -offset) : seekLine(source, offset));
  const place = cursor === undefined ? byLine() : seekByte(source, cursor);
  if ("lines" in place) return `has ${count(place.lines, "line")}, so offset ${offset} is past the end`;
  if (startsBinary && isBinaryAt(source, place.byte)) return describeBinary(source);

  const startsMidLine = place.byte > 0 && source.read(place.byte - 1, 1)[0] !== NEWLINE;
  const byte = place.byte === 0 && source.read(0, 3).equals(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length : place.byte;
  const wanted = maxBytes + LOOKAHEAD_BYTES;
  const bytes = Buffer.from(source.read(byte, wanted));
  if (bytes.length === 0) return "is empty";
  // The file may have shrunk since it was opened.
  const fileSize = bytes.length < wanted ? byte + bytes.length : source.size;
  return { byte, line: place.line, bytes, fileSize, startsMidLine };
}
