// Cuts output that the process tier has cut already: its notices become one, which points to the same full log.
import { countNewlines, NEWLINE } from "./bytes.ts";
import { emptyEnd, growHead, type Limit, markSplit, splitLimit, takeTail } from "./ends.ts";
import { createErrorSearch, MAX_ERROR_LINES } from "./error-lines.ts";
import { type Gap, joinCut, type Kept, noticeFor } from "./notice.ts";

/** The start of a notice that names one of the process tier's logs, or none. */
export const OWN_NOTICE =
  /\.\.\. \[TRUNCATED (\d+) bytes, (?:full at ([^\n]{0,1000}?[\\/]exec-[0-9a-f]{16}\.log)|nothing was kept: ([^\]\n]{1,100}))\] \.\.\.(?: \(only its start: ([^\n]{1,100}?)\))?/;
const WHOLE_NOTICE = new RegExp(`^${OWN_NOTICE.source} (.*)\\n?((?:\\.\\.\\. \\[line \\d+\\] .*\\n?)*)`, "gm");

export const keptIn = (match: RegExpMatchArray): Kept => ({ file: match[2], shortfall: match[3] ?? match[4] });

export interface EarlierCut {
  /** The text before each gap, and after the last. */
  parts: Buffer[];
  gaps: Gap[];
  kept: Kept;
}

function gapIn([, bytes, , , , words = "", rescued = ""]: RegExpMatchArray): Gap {
  const [, lines = 0, fromInside, firstLine = 0, toInside] =
    /^(\d+) lines? cut, from (inside )?line (\d+)( to inside)?/.exec(words) ?? [];
  return {
    bytes: Number(bytes),
    lines: Number(lines),
    firstLine: Number(firstLine),
    startsMidLine: fromInside !== undefined,
    endsMidLine: toInside !== undefined,
    errors: [...rescued.matchAll(/\[line (\d+)\] (.*)/g)].map(([, line, text = ""]) => ({ line: Number(line), text })),
    binary: /^Binary output \((.*)\)/.exec(words)?.[1],
  };
}

/** Nothing for a text that has no notices, or that only quotes some from different commands. */
export function readEarlierCut(text: string): EarlierCut | undefined {
  const notices = [...text.matchAll(WHOLE_NOTICE)];
  const last = notices.at(-1);
  if (!last || new Set(notices.flatMap((match) => match[2] ?? [])).size > 1) return undefined;
  const starts = [0, ...notices.map((match) => match.index + match[0].length)];
  const gaps = notices.map(gapIn);
  const parts = starts.map((start, index) => {
    const part = Buffer.from(text.slice(start, notices[index]?.index));
    // That newline is the notice's own.
    return gaps[index]?.startsMidLine ? part.subarray(0, -1) : part;
  });
  return { parts, gaps, kept: keptIn(last) };
}

const linesIn = (part: Buffer): number => countNewlines(part) + (part.length > 0 && part.at(-1) !== NEWLINE ? 1 : 0);
const sum = (numbers: number[]): number => numbers.reduce((total, number) => total + number, 0);

export function mergeCuts({ parts, gaps, kept }: EarlierCut, limit: Limit, tailShare: number): string {
  const limits = splitLimit(limit, tailShare);
  const [first, last] = [parts[0], parts.at(-1)] as [Buffer, Buffer];
  const head = { ...emptyEnd(), isFull: limits.head.bytes < 1 || limits.head.lines < 1 };
  const headEnd = growHead(head, limits.head, first);
  if (head.lines > countNewlines(first)) markSplit(head);
  const { tail, start: tailStart } = takeTail(limits.tail, last, gaps.at(-1)?.endsMidLine ?? false);
  // A poll starts in the middle of a command's output.
  const firstLine = Math.max(1, (gaps[0]?.firstLine ?? 0) - countNewlines(first)) + head.lines;

  const errors = createErrorSearch();
  let line = firstLine;
  parts.forEach((part, index) => {
    const dropped = part.subarray(index === 0 ? headEnd : 0, index === gaps.length ? tailStart : undefined);
    errors.search(dropped, (at) => line + countNewlines(dropped.subarray(0, at)));
    const gap = gaps[index];
    if (!gap) return;
    if (errors.found.length < MAX_ERROR_LINES)
      errors.found.push(...gap.errors.filter(({ text }) => !errors.found.some((earlier) => earlier.text === text)));
    line = (gap.firstLine || line + linesIn(dropped)) + gap.lines - Number(gap.endsMidLine);
  });

  // A line that is shown in part is counted by its gap, and again with the text beside it.
  const gapLines = gaps.map(
    ({ lines, startsMidLine, endsMidLine }) => lines - Number(startsMidLine) - Number(endsMidLine),
  );
  const gap = {
    bytes: sum(gaps.map(({ bytes }) => bytes)) + sum(parts.map(({ length }) => length)) - head.bytes - tail.bytes,
    lines: sum(gapLines) + sum(parts.map(linesIn)) - head.lines - tail.lines,
    firstLine,
    startsMidLine: head.isSplit,
    endsMidLine: tail.isSplit,
    errors: errors.found.slice(0, MAX_ERROR_LINES),
    binary: gaps.find(({ binary }) => binary)?.binary,
  };
  return joinCut({ head: head.pieces.join(""), gap, tail: tail.pieces.join("") }, noticeFor(gap, kept));
}
