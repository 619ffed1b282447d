import type { ErrorLine } from "./error-lines.ts";
import { safeStart } from "./secrets.ts";

/** What a notice and its rescued lines may add to a limit. */
export const NOTICE_BYTES = 600;
export const NOTICE_LINES = 10;
export const NOTICE_START = "... [TRUNCATED ";

/** Where the whole of an output is. */
export interface Kept {
  /** Missing when nothing was kept. */
  file?: string;
  /** Why the file is missing or holds only the start, such as "the disk is full". */
  shortfall?: string;
}

/** What is missing between a head and a tail. */
export interface Gap {
  bytes: number;
  /** Lines that are not shown whole, and the number of the first. */
  lines: number;
  firstLine: number;
  /** Whether a part of the first, and of the last, of those lines is shown. */
  startsMidLine: boolean;
  endsMidLine: boolean;
  /** The most telling first. */
  errors: ErrorLine[];
  /** What the binary data in it is. */
  binary?: string;
}

export interface Cut {
  head: string;
  gap: Gap;
  tail: string;
}

/** A rescued line with less room than this would say nothing. */
const MIN_ERROR_BYTES = 48;
/** One long line can't take the room of the next. */
const ASSURED = { lines: 3, bytes: 120 };

/** Where lines are this long on average, a plain search of the full log would print the same flood again. */
export const LONG_LINE_BYTES = 1000;
/** It has no character that JSON would escape, since it also stands inside JSON strings. */
export const LONG_LINE_ADVICE = "Its lines are too long for plain grep: use grep -oE 'WORD.{0,200}' on it";

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** The start of every notice. */
export function truncated(bytes: number, { file, shortfall }: Kept): string {
  if (!file) return `${NOTICE_START}${bytes} bytes, nothing was kept: ${shortfall}] ...`;
  return `${NOTICE_START}${bytes} bytes, full at ${file}] ...${shortfall ? ` (only its start: ${shortfall})` : ""}`;
}

function describe({ bytes, lines, firstLine, startsMidLine, endsMidLine, binary }: Gap, kept: Kept): string {
  if (binary) return `Binary output (${binary}) is not shown.`;
  if (lines === 0) return "Only escape codes and redrawn text were cut.";
  const from = `from ${startsMidLine ? "inside " : ""}line ${firstLine}`;
  const to = endsMidLine ? ` to inside line ${firstLine + lines - 1}` : "";
  const search = bytes > LONG_LINE_BYTES * lines ? LONG_LINE_ADVICE : "Search the file";
  return `${counted(lines, "line")} cut, ${from}${to}. ${kept.file ? `${search}, or ask` : "Ask"} for less.`;
}

/** Whole lines, the last with its newline, of at most `room` bytes unless the file's name alone is longer. */
export function noticeFor(gap: Gap, kept: Kept, room: number = NOTICE_BYTES - 1): string {
  const notice = `${truncated(gap.bytes, kept)} ${describe(gap, kept)}\n`;
  const entries = gap.errors.map(({ line, text }) => ({ line, text: `... [line ${line}] ${text}` }));
  let left = room - Buffer.byteLength(notice);
  const shown = entries.flatMap(({ line, text }, index) => {
    const next = entries.slice(index + 1, ASSURED.lines);
    const reserved = next.reduce(
      (total, entry) => total + Math.min(ASSURED.bytes, Buffer.byteLength(entry.text) + 1),
      0,
    );
    const bytes = Math.min(left - 1, Math.max(ASSURED.bytes, left - 1 - reserved));
    const least = index < ASSURED.lines ? MIN_ERROR_BYTES : ASSURED.bytes;
    if (bytes < Math.min(least, Buffer.byteLength(text))) return [];
    const entry = `${safeStart(text, bytes)}\n`;
    left -= Buffer.byteLength(entry);
    return { line, entry };
  });
  return shown.sort((a, b) => a.line - b.line).reduce((text, { entry }) => text + entry, notice);
}

/** A head, a notice that starts on a line of its own, and a tail. */
export const joinCut = ({ head, gap, tail }: Cut, notice: string): string =>
  `${head}${gap.startsMidLine || (head && !head.endsWith("\n")) ? "\n" : ""}${notice}${tail}`;

/** The start of a notice that names one of the process tier's logs, or none. */
const OWN_NOTICE =
  /\.\.\. \[TRUNCATED (\d+) bytes, (?:full at ([^\n]{0,1000}?[\\/]exec-[0-9a-f]{16}\.log)|nothing was kept: ([^\]\n]{1,100}))\] \.\.\.(?: \(only its start: ([^\n]{1,100}?)\))?/;
const WHOLE_NOTICE = new RegExp(`^${OWN_NOTICE.source} (.*)\\n?((?:\\.\\.\\. \\[line \\d+\\] .*\\n?)*)`, "gm");

const keptIn = (match: RegExpMatchArray): Kept => ({ file: match[2], shortfall: match[3] ?? match[4] });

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

/** For JSON, whose notice stands inside a string: the text without it, and what it said. */
export function takeNotice(text: string): { rest: string; bytes: number; kept: Kept } | undefined {
  const notice = OWN_NOTICE.exec(text);
  return notice ? { rest: text.replace(notice[0], "..."), bytes: Number(notice[1]), kept: keptIn(notice) } : undefined;
}

const NAMED_LOG = /\.\.\. \[TRUNCATED \d+ bytes, full at ([^\n]{0,1000}?-[0-9a-f]{16}\.(?:log|txt))\]/g;

/** The files that the notices in a text name, of either tier. */
export const logsNamedIn = (text: string): string[] => Array.from(text.matchAll(NAMED_LOG), ([, file = ""]) => file);
