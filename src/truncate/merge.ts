// Cuts output that the process tier has cut already: its notices become one, which points to the same full log.
import { sum } from "../util/sum.ts";
import { countNewlines, NEWLINE } from "./bytes.ts";
import { emptyEnd, growHead, type Limit, markSplit, splitLimit, takeTail } from "./ends.ts";
import { createErrorSearch } from "./error-lines.ts";
import type { EarlierCut } from "./notice.ts";
import { joinCut, noticeFor } from "./notice.ts";

const linesIn = (part: Buffer): number => countNewlines(part) + (part.length > 0 && part.at(-1) !== NEWLINE ? 1 : 0);

export function mergeCuts(
  { parts, gaps, kept }: EarlierCut,
  limit: Limit,
  tailShare: number,
  isSource = false,
): string {
  const limits = splitLimit(limit, tailShare);
  const [first, last] = [parts[0], parts.at(-1)] as [Buffer, Buffer];
  const head = emptyEnd(limits.head);
  const headEnd = growHead(head, limits.head, first);
  if (head.lines > countNewlines(first)) markSplit(head);
  const { tail, start: tailStart } = takeTail(limits.tail, last, gaps.at(-1)?.endsMidLine ?? false);
  // A poll starts in the middle of a command's output.
  const firstLine = Math.max(1, (gaps[0]?.firstLine ?? 0) - countNewlines(first)) + head.lines;

  const errors = createErrorSearch();
  let line = firstLine;
  parts.forEach((part, index) => {
    const dropped = part.subarray(index === 0 ? headEnd : 0, index === gaps.length ? tailStart : undefined);
    if (!isSource) errors.search(dropped, (at) => line + countNewlines(dropped.subarray(0, at)));
    const gap = gaps[index];
    if (!gap) return;
    gap.errors.forEach(errors.offer);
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
    errors: errors.chosen(),
    binary: gaps.find(({ binary }) => binary)?.binary,
  };
  return joinCut({ head: head.pieces.join(""), gap, tail: tail.pieces.join("") }, noticeFor(gap, kept));
}
