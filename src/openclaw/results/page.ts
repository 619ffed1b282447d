// A result of `read` becomes a shorter page, which says where the next one starts.
import type { Json } from "../../json/json.ts";
import { capOf } from "../../settings/cap-limits.ts";
import { firstBytes } from "../../truncate/bytes.ts";
import { truncated } from "../../truncate/notice.ts";
import { onTerminal } from "../../truncate/terminal.ts";
import { printable, shellWord } from "../../util/printable.ts";
import { type Cutting, passes, type Shape } from "./shape.ts";
import { headAndTail } from "./text.ts";

/** What the gateway puts before and after a file's text. */
const RESOLVED_NAME = /^\[Resolved filename: .*\]\n/;
const PAGING_NOTICE = /\n\n\[[^\n[]*\boffset=\d+[^\n]*to continue\.\]$/;
/** The gateway's own cut, for a model with a small context. The lines after it are not the next ones. */
const GATEWAY_CUT = "[... middle content omitted";
const MAX_NOTICE_CHARS = 300;
const SNIFFED_CHARS = 1024;
/** A longer path is left out of a notice, for the allowance's sake. */
const MAX_PATH_BYTES = 200;

export const pathOf = (args: Json): string | undefined =>
  [args?.path, args?.file_path, args?.filePath, args?.file].find((path) => typeof path === "string");

/** Whether the gateway has shown a file to its end, with nothing left out. */
export const isUnpaged = (text: string): boolean =>
  !PAGING_NOTICE.test(text.slice(-MAX_NOTICE_CHARS)) && !text.includes(GATEWAY_CUT);

const atLeast = (least: number, value: unknown): number => Math.max(least, Math.floor(Number(value)) || 0);

function wholeLines(content: string, cutting: Cutting): string[] {
  const lines = firstBytes(content, cutting.bytes + 1).split("\n");
  // The last piece is not known to be a whole line.
  const whole = lines.slice(0, Math.min(lines.length - 1, cutting.lines));
  const cutAt = whole.findIndex((line) => line.includes(GATEWAY_CUT));
  const page = cutAt < 3 ? whole : whole.slice(0, cutAt - 2);
  // Some releases join their own pages with an empty line that is not in the file.
  return page.slice(0, page.findLastIndex(Boolean) + 1 || page.length);
}

/** How to go on from inside a line. */
function restOfLine(shown: string, line: number, file: string, cutting: Cutting): string {
  if (cutting.hasCursor)
    return `Use offset=${line}, cursor=${atLeast(0, cutting.args?.cursor) + shown.length} to continue.`;
  const from = Buffer.byteLength(shown) + 1;
  // `read` expands a tilde, and a shell does so only outside quotes.
  const word = file.startsWith("~/") ? `~/${shellWord(file.slice(2))}` : shellWord(file);
  const command = `sed -n ${line}p < ${word} | tail -c +${from} | head -c ${capOf("command", cutting.settings).bytes}`;
  return `For more of it, run: ${command}\nUse offset=${line + 1} for the next line.`;
}

export const page: Shape = (text, cutting) => {
  const before = RESOLVED_NAME.exec(text)?.[0] ?? "";
  const after = PAGING_NOTICE.exec(text.slice(-MAX_NOTICE_CHARS))?.[0] ?? "";
  const content = text.slice(before.length, text.length - after.length);
  if (passes(content, cutting)) return text;
  if (onTerminal(Buffer.from(content.slice(0, SNIFFED_CHARS))).isBinary) return headAndTail(text, cutting);

  const first = atLeast(1, cutting.args?.offset);
  const path = printable(pathOf(cutting.args) ?? "THE_FILE");
  const file = Buffer.byteLength(path) > MAX_PATH_BYTES ? "THE_FILE" : path;
  const lines = wholeLines(content, cutting);
  const shown = lines.length > 0 ? lines.join("\n") : firstBytes(content, cutting.bytes);
  const next = first + lines.length;
  const advice =
    lines.length > 0
      ? `Showing lines ${first}-${next - 1}. Use offset=${next} to continue.`
      : `Showing part of line ${first}. ${restOfLine(shown, first, file, cutting)}`;
  const gone = Buffer.byteLength(content) - Buffer.byteLength(shown) - Math.min(1, lines.length);
  // The whole is the file that was read, unless the model asked for a copy.
  const kept = cutting.args?.excludeFromContext === true ? cutting.keep(text) : { file };
  return `${before}${shown}\n${truncated(gone, kept)} ${advice}`;
};
