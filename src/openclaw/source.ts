// Classifies a file as source, data or a log. An agent needs all of a file that it edits, follows or translates.
import { onTerminal } from "../truncate/terminal.ts";
import { sum } from "../util/sum.ts";
import { printedBy } from "./printed.ts";

/** A rotated file has a number or a date after its extension. */
const LOG_NAME = /\.(?:log|out|err|trace)(?:[.-]\d[\d-]*)?$|(?:^|\/)var\/log\//i;
const DATA_NAME =
  /\.(?:dump|[ct]sv|jsonl?|ndjson|geojson|har|ipynb|map|svg|lock|sum|dat|bin|pem|b64)(?:[.-]\d[\d-]*)?$|[.-](?:min|lock)\.\w+$/i;
/** Names that say nothing about the content. */
const AMBIGUOUS_NAME = /(?:^|\/)\.?[^./]*$|\.(?:txt|text|xml|sql|tmp|old|bak|\d+)$/i;
const JSON_LINES_NAME = /\.(?:jsonl|ndjson)$/i;
const PROSE_NAME = /\.(?:md|mdx|markdown|rst|adoc|tex|txt)$/i;
/** As in `logs/today.txt` and `build-log.txt`. */
const LOG_IN_PATH = /(?:^|[/._-])logs?(?:[/._-]|$)/i;
/** A time of day or a severity. */
const LOG_LINE = /\d\d:\d\d:\d\d|\b(?:TRACE|DEBUG|INFO|WARN(?:ING)?|ERROR)\b|\blevel"?[:=]/;

const SAMPLE_CHARS = 12_288;
/** The mean line length above which a file is minified. A paragraph of prose may be one line, so its limit is higher. */
const MINIFIED_CHARS = { code: 400, prose: 4000 };
/** Most lines of a log or a table start with one of this many prefixes. */
const COMMON_PREFIXES = 3;

const sampleLines = (text: string): string[] => text.slice(0, SAMPLE_CHARS).split("\n");

const isBinary = (text: string): boolean => onTerminal(Buffer.from(text.slice(0, 1024))).isBinary;

const isMinified = (text: string, file: string): boolean =>
  Math.min(text.length, SAMPLE_CHARS) / sampleLines(text).length >
  MINIFIED_CHARS[PROSE_NAME.test(file) ? "prose" : "code"];

function hasUniformLines(text: string): boolean {
  const lines = sampleLines(text).filter((line) => line.trim());
  const counts = new Map<string, number>();
  for (const line of lines) {
    const prefix = line
      .trimStart()
      .slice(0, 40)
      .replace(/\w*\d\w*/g, "0")
      .slice(0, 10);
    counts.set(prefix, (counts.get(prefix) ?? 0) + 1);
  }
  const common = [...counts.values()].sort((a, b) => b - a).slice(0, COMMON_PREFIXES);
  return sum(common) > 0.8 * lines.length;
}

function isLog(file: string, text: string): boolean {
  if (LOG_NAME.test(file)) return true;
  if (!AMBIGUOUS_NAME.test(file) && !JSON_LINES_NAME.test(file)) return false;
  const lines = sampleLines(text).filter((line) => line.trim());
  return LOG_IN_PATH.test(file) || sum(lines, (line) => Number(LOG_LINE.test(line.slice(0, 100)))) > lines.length / 2;
}

/** Whether a file is text and no log. With no `text` yet, only its name decides. */
export const isDocument = (file: string, text: string): boolean => !isLog(file, text) && !isBinary(text);

const isLogOrDataName = (file: string): boolean => LOG_NAME.test(file) || DATA_NAME.test(file);

export const isSourceFile = (file: string, text: string): boolean =>
  !isLogOrDataName(file) &&
  !isBinary(text) &&
  !isMinified(text, file) &&
  !(AMBIGUOUS_NAME.test(file) && hasUniformLines(text));

/**
 * What a command prints: only source and diffs, one other file that is no log, or anything else. `output` is empty
 * before the command has run.
 */
export function classifyCommand(command: unknown, output: string): "sourceCommand" | "fileCommand" | "command" {
  const { files = [], hasDiff = false } = (typeof command === "string" && printedBy(command, "")) || {};
  const isSource = files.every((file) => !isLogOrDataName(file) && !AMBIGUOUS_NAME.test(file));
  if (isSource && (hasDiff || files.length > 0)) return "sourceCommand";
  const [file, ...others] = new Set(files);
  const isOneFile = file !== undefined && others.length === 0 && !/[*?]/.test(file);
  return isOneFile && isDocument(file, output) ? "fileCommand" : "command";
}
