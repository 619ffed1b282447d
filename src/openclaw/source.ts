// Tells source and documents, which an agent reads in order to edit or follow them, from logs and data.

import { onTerminal } from "../truncate/terminal.ts";
import { sum } from "../util/sum.ts";
import { printedBy } from "./printed.ts";

const DATA =
  /\.(?:log|out|err|trace|dump|[ct]sv|json[l]?|ndjson|geojson|har|ipynb|map|svg|lock|sum|dat|bin|pem|b64)(?:[.-]\d[\d-]*)?$|[.-](?:min\.\w+|lock\.\w+)$|(?:^|\/)var\/log\//i;
/** Names that say nothing of what is inside. */
const UNTOLD = /(?:^|\/)\.?[^./]*$|\.(?:txt|text|xml|sql|tmp|old|bak|\d+)$/i;
const PROSE = /\.(?:md|mdx|markdown|rst|adoc|tex|txt)$/i;

const SAMPLE_CHARS = 12_288;
/** The mean length of a line. A paragraph of prose may be one line, so its limit is higher. */
const MINIFIED_CHARS = { code: 400, prose: 4000 };
/** The lines of a log or a table begin alike, in at most this many ways for most of them. */
const COMMON_STARTS = 3;

const sampleOf = (text: string): string[] => text.slice(0, SAMPLE_CHARS).split("\n");

export const isMinified = (text: string, file = ""): boolean =>
  Math.min(text.length, SAMPLE_CHARS) / sampleOf(text).length > MINIFIED_CHARS[PROSE.test(file) ? "prose" : "code"];

function isRecords(text: string): boolean {
  const lines = sampleOf(text).filter((line) => line.trim());
  const counts = new Map<string, number>();
  for (const line of lines) {
    const start = line
      .trimStart()
      .slice(0, 40)
      .replace(/\w*\d\w*/g, "0")
      .slice(0, 10);
    counts.set(start, (counts.get(start) ?? 0) + 1);
  }
  const common = [...counts.values()].sort((a, b) => b - a).slice(0, COMMON_STARTS);
  return sum(common) > 0.8 * lines.length;
}

export const isSourceFile = (file: string, text: string): boolean =>
  !DATA.test(file) &&
  !onTerminal(Buffer.from(text.slice(0, 1024))).isBinary &&
  !isMinified(text, file) &&
  !(UNTOLD.test(file) && isRecords(text));

/** Whether a command only shows source or a diff. It has not run yet, so a file has to say that by its name. */
export function showsSource(command: unknown): boolean {
  const { files = [], hasDiff = false } = (typeof command === "string" && printedBy(command, "")) || {};
  return (hasDiff || files.length > 0) && files.every((file) => !DATA.test(file) && !UNTOLD.test(file));
}
