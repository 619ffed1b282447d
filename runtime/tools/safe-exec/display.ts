import { ADDED_ON_THE_WAY } from "../../../src/openclaw/exec.ts";
import { joinUntrusted } from "../../../src/openclaw/untrusted.ts";
import { NEWLINE } from "../../../src/truncate/bytes.ts";
import type { Cutter, CutterOptions } from "../../../src/truncate/cutter.ts";
import { COMMAND_LIMIT, type Limit, splitLimit } from "../../../src/truncate/ends.ts";
import { MAX_ERROR_LINES } from "../../../src/truncate/error-lines.ts";
import { createJsonCutter, findJsonStart } from "../../../src/truncate/json.ts";
import { type Kept, NOTICE_BYTES } from "../../../src/truncate/notice.ts";
import { showable } from "./live-head.ts";
import type { FullLog } from "./log.ts";
import type { Outputs } from "./outputs.ts";
import type { Limits } from "./request.ts";

export interface Display {
  push(chunk: Buffer): void;
  /** `notes` say how the command ended. They go to stderr, so that output within the limit stays as it was. */
  end(notes: string[]): void;
}

/** Room for the notes: that the command still runs, and how it ended. */
const NOTES: Limit = { bytes: 400, lines: 3 };
const TOTAL_LINE_BYTES = 150;
/** An unfinished line that has waited this long is taken for a prompt. */
const TICK_MS = 250;
/** A flood that lasts says where it can be followed. That write is also how a reader that has left is noticed. */
const FLOOD_NOTE_MS = 2000;
/** Less output says so just before the gateway moves the command to the background, at 10 s. */
const HELD_NOTE_MS = 8000;

/** What head and tail may take of a cut output. By default, all that is printed stays within the gateway's limit. */
function cutLimit({ maxBytes, isDefault }: Limits): CutterOptions {
  if (!isDefault) return { bytes: maxBytes, lines: Infinity };
  const noticeAndTotalLines = 2 + MAX_ERROR_LINES;
  const noticeBytes = NOTICE_BYTES + TOTAL_LINE_BYTES;
  return {
    noticeBytes,
    bytes: COMMAND_LIMIT.bytes - ADDED_ON_THE_WAY.bytes - noticeBytes - NOTES.bytes,
    lines: COMMAND_LIMIT.lines - ADDED_ON_THE_WAY.lines - noticeAndTotalLines - NOTES.lines,
  };
}

const totalLine = (bytes: number, { file, shortfall }: Kept): string =>
  `[TOTAL: ${bytes} bytes, ${file ? `file kept for inspection: ${file}` : `nothing was kept: ${shortfall}`}]\n`;

export function createDisplay(limits: Limits, openLog: (start: Buffer) => FullLog, outputs: Outputs): Display {
  const limit = cutLimit(limits);
  const tailShare = limits.tailBytes / limit.bytes;
  const { head } = splitLimit(limit, tailShare);
  /** All of the output, for as long as it is within the limit. */
  const start = Buffer.allocUnsafe(limits.maxBytes);
  const shown = { bytes: 0, lines: 0 };
  let bytes = 0;
  let endsMidLine = false;
  let log: FullLog | undefined;
  let cutter: Cutter | undefined;
  let ticker: NodeJS.Timeout | undefined;
  let waitedMs = 0;
  let isAnnounced = false;

  const waiting = (): Buffer => start.subarray(shown.bytes, bytes);

  function show(data: Buffer): void {
    if (data.length === 0) return;
    outputs.out(data);
    endsMidLine = data.at(-1) !== NEWLINE;
  }

  const showLine = (text: string | Buffer): void =>
    show(Buffer.concat([Buffer.from(endsMidLine ? "\n" : ""), Buffer.from(text)]));

  function showStart(hasPaused: boolean): void {
    // A document can stay valid JSON only if none of it was shown before the cut.
    if (!hasPaused && findJsonStart(waiting()) >= 0) return;
    // Half of the head is left to the cutter, which then has room to end it at a line's end.
    const room = { bytes: head.bytes / 2 - shown.bytes, lines: Math.floor(head.lines / 2) - shown.lines };
    const taken = showable(waiting(), room, hasPaused);
    if (taken.bytes === 0) return;
    show(waiting().subarray(0, taken.bytes));
    shown.bytes += taken.bytes;
    shown.lines += taken.lines;
    waitedMs = 0;
  }

  function startCutting(): Cutter {
    log ??= openLog(start);
    const made = createJsonCutter({
      ...limit,
      tailShare,
      join: joinUntrusted,
      spent: shown,
      firstLine: shown.lines + 1,
    });
    made.push(start.subarray(shown.bytes));
    return made;
  }

  function push(chunk: Buffer): void {
    ticker ??= setInterval(tick, TICK_MS).unref();
    const held = cutter ? 0 : chunk.copy(start, bytes);
    if (held > 0) {
      bytes += held;
      log?.write(chunk.subarray(0, held));
      showStart(false);
    }
    if (held === chunk.length) return;
    cutter ??= startCutting();
    const rest = chunk.subarray(held);
    bytes += rest.length;
    log?.write(rest);
    cutter.push(rest);
  }

  function tick(): void {
    if (!cutter) showStart(true);
    if (bytes > shown.bytes) waitedMs += TICK_MS;
    // Just past the limit a cut may yet turn out to gain nothing, and the output then has to be as it came.
    const isFlood = bytes > limits.maxBytes + 2 * NOTICE_BYTES;
    if (waitedMs < (isFlood ? FLOOD_NOTE_MS : HELD_NOTE_MS)) return;
    clearInterval(ticker);
    log ??= openLog(start.subarray(0, bytes));
    const { file } = log.keep();
    const note = `[LLM Stream Guard: more follows when the command ends${file ? `. Until then, see ${file}` : ""}]\n`;
    isAnnounced = true;
    if (isFlood) showLine(note);
    else outputs.err(endsMidLine ? `\n${note}` : note);
  }

  function end(notes: string[]): void {
    clearInterval(ticker);
    const kept = (isAnnounced ? log?.keep() : log?.seal()) ?? {};
    const result = cutter?.end(() => kept, Buffer.byteLength(totalLine(bytes, kept)) + 1);
    if (result?.cut?.head === "") showLine(result.output);
    else show(result?.output ?? waiting());
    if (result?.cut) showLine("");
    if (notes.length > 0) {
      outputs.err(`${endsMidLine ? "\n" : ""}${notes.map((note) => `[LLM Stream Guard: ${note}]\n`).join("")}`);
    }
    if (result?.cut) showLine(totalLine(bytes, kept));
    if (result?.cut || isAnnounced) log?.close();
    else log?.discard();
  }

  return { push, end };
}
