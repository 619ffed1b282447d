import { characterEdge, firstBytes, NEWLINE } from "./bytes.ts";
import { onTerminal } from "./terminal.ts";

export interface ErrorLine {
  /** Counted from 1, in the whole output. */
  line: number;
  text: string;
}

/** The first few errors are causes, and the rest mostly their consequences. */
export const MAX_ERROR_LINES = 5;
const MAX_TEXT_BYTES = 200;
/** What is read on each side of a hit in a very long line. */
const CONTEXT_BYTES = 1024;
/** Output that says "0 errors" on every line would be searched at a crawl, so the search ends after this many. */
const MAX_FALSE_HITS = 100_000;

/** Every line that ERROR matches holds one of these, and few others do. */
const HINT = /error|fatal|panic|.fail|xcept|aceba|n fau| err!|ot ok|denie/gis;
const ERROR = new RegExp(
  [
    String.raw`(?<![\w/-]|(?<!\.)\.|\b(?:0|no|without) )(?:error|fatal|panic(?:ked)?|failed|failure|exception|traceback)(?![\w/-]|\.\w|"?[:=] ?(?:0|null|false|none)\b)`,
    String.raw`[\w.](?:error|exception)(?: \[\w+\])?:|\w(?:error|exception)$|^\W*fail\b|^\s*not ok | err!|segmentation fault|permission denied`,
  ].join("|"),
  "i",
);
/** A passing test's name often holds the word "error". */
const PASSED = /^\s*(?:[✓✔√]|ok\b|PASS)|(?:\bPASSED\b|\.\.\. ok$)/;

export interface ErrorSearch {
  found: ErrorLine[];
  /** Searches `block`. `lineAt` gives the number of the line at a place in it. */
  search(block: Buffer, lineAt: (index: number) => number): void;
}

function lineAround(block: Buffer, hit: number): { text: string; stop: number } {
  const from = characterEdge(block, Math.max(0, hit - CONTEXT_BYTES), 1);
  const near = block.subarray(from, characterEdge(block, hit + CONTEXT_BYTES, -1));
  const newline = near.indexOf(NEWLINE, hit - from);
  const stop = newline < 0 ? near.length : newline;
  return { text: onTerminal(near.subarray(near.lastIndexOf(NEWLINE, hit - from) + 1, stop)).text, stop: from + stop };
}

function excerpt(text: string, at: number): string {
  const from = at > MAX_TEXT_BYTES * 0.6 ? at - MAX_TEXT_BYTES / 4 : 0;
  return firstBytes(
    text
      .slice(from)
      .replace(/^[\udc00-\udfff]/, "")
      .trim(),
    MAX_TEXT_BYTES,
  );
}

export function createErrorSearch(): ErrorSearch {
  const found: ErrorLine[] = [];
  let falseHits = 0;
  const isOver = (): boolean => found.length >= MAX_ERROR_LINES || falseHits >= MAX_FALSE_HITS;
  return {
    found,
    search(block, lineAt) {
      if (isOver()) return;
      const hints = new RegExp(HINT);
      const bytes = block.toString("latin1");
      // The first line is always read, since a hint may begin with the newline before it.
      for (let hit = -1, from = 0; from < block.length && !isOver(); ) {
        const { text, stop } = lineAround(block, hit + 1);
        const at = PASSED.test(text) ? -1 : text.search(ERROR);
        const shown = at < 0 ? undefined : excerpt(text, at);
        if (!shown || found.some((earlier) => earlier.text === shown)) falseHits++;
        else found.push({ line: lineAt(hit + 1), text: shown });
        from = Math.max(stop, hit + 1);
        hints.lastIndex = from;
        hit = hints.exec(bytes)?.index ?? -1;
        if (hit < 0) return;
      }
    },
  };
}
