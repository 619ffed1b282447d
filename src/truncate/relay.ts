// Stands between a running command and the gateway. What is held goes on, cut if need be, when the command is quiet.
import { characterEdge, countNewlines, NEWLINE } from "./bytes.ts";
import type { CutterOptions } from "./cutter.ts";
import type { Cap } from "./ends.ts";
import { type Limit, splitLimit } from "./ends.ts";
import { createJsonCutter, findJsonStart, type JsonCutter } from "./json.ts";
import type { JsonFit } from "./json-fit.ts";
import type { Kept } from "./notice.ts";
import { openKeyAt } from "./secrets.ts";
import { isPlain } from "./terminal.ts";

/** Too short for a model to notice, and longer than the pauses inside one burst. */
const QUIET_MS = 150;
/** A command that is never quiet is shown this often, and half as often after each cut, up to the most. */
const FIRST_WAIT_MS = 1000;
const MOST_WAIT_MS = 8000;

/** More than the longest private key. */
const RECENT_BYTES = 8192;

export interface RelayOptions extends Cap, Pick<JsonFit, "tailShare" | "join">, Pick<CutterOptions, "isSource"> {
  /** For this long nobody reads before the end, so a flood can wait and be cut once. */
  foregroundMs: number;
  keep(): Kept;
  deliver(output: Buffer): void;
  /** Runs what a timer starts. */
  failOpen(action: () => void): void;
}

export interface Relay {
  /** Returns false for a chunk that is to go on at once, as it came. */
  hold(chunk: Buffer): boolean;
  /** Delivers what is held, and returns by how many bytes the whole output has become shorter. */
  end(): number;
}

export function createRelay(options: RelayOptions): Relay {
  const { bytes, lines, slack, isSource, tailShare, join, keep, deliver } = options;
  const { head } = splitLimit(options, tailShare);
  const readFrom = performance.now() + options.foregroundMs;
  const total = { bytes: 0, lines: 0 };
  let part: { cutter: JsonCutter; dueAt: number } | undefined;
  let waitMs = FIRST_WAIT_MS;
  let saved = 0;
  let recent = Buffer.alloc(0);
  let timer: NodeJS.Timeout | undefined;

  const isMidLine = (): boolean => recent.length > 0 && recent.at(-1) !== NEWLINE;
  const fits = (limit: Limit): boolean => total.bytes <= limit.bytes && total.lines <= limit.lines;
  // Half a key that has gone on can't be taken back, if a cut then falls before its end.
  const isInKey = (): boolean => openKeyAt(recent.toString("latin1")) >= 0;
  const waitForReader = (): number =>
    fits(options) && !isInKey() && !part?.cutter.isInDocument() ? 0 : Math.max(0, readFrom - performance.now());

  function startPart(before: Limit, startsMidLine: boolean): JsonCutter {
    const common = { bytes, lines, isSource, tailShare, join, firstLine: before.lines + 1, startsMidLine };
    // A flood that goes on has shown its head. Any other later part is an answer of its own, as from a REPL.
    if (waitMs > FIRST_WAIT_MS && tailShare > 0) return createJsonCutter({ ...common, spent: head });
    const isFirstScreen = before.bytes <= head.bytes && before.lines <= head.lines;
    return createJsonCutter({ ...common, slack, spent: isFirstScreen ? before : undefined });
  }

  function flush(): boolean {
    const outcome = part?.cutter.end(keep);
    part = undefined;
    if (!outcome) return false;
    saved += outcome.bytes - outcome.output.length;
    deliver(outcome.output);
    return outcome.cut !== undefined;
  }

  function onQuiet(): void {
    if (waitForReader() > 0) timer?.refresh();
    else {
      flush();
      waitMs = FIRST_WAIT_MS;
    }
  }

  function add(chunk: Buffer, mayPass: boolean): boolean {
    const before = { ...total };
    const startsMidLine = isMidLine();
    recent = Buffer.concat([recent, chunk.subarray(-RECENT_BYTES)]).subarray(-RECENT_BYTES);
    total.bytes += chunk.length;
    total.lines += countNewlines(chunk);
    const isPlainHead = mayPass && !part && fits(head) && !isMidLine() && isPlain(chunk) && !isInKey();
    // A document can stay valid JSON only if none of it was passed on before the cut.
    if (isPlainHead && findJsonStart(chunk) < 0) return false;
    part ??= { cutter: startPart(before, startsMidLine), dueAt: performance.now() + waitMs };
    part.cutter.push(chunk);
    timer = timer?.refresh() ?? setTimeout(() => options.failOpen(onQuiet), QUIET_MS).unref();
    return true;
  }

  return {
    hold(chunk) {
      if (!part || performance.now() < part.dueAt || waitForReader() > 0) return add(chunk, true);
      const edge = chunk.lastIndexOf(NEWLINE) + 1 || characterEdge(chunk, chunk.length - 1, -1);
      add(chunk.subarray(0, edge), false);
      if (!isInKey()) waitMs = flush() ? Math.min(2 * waitMs, MOST_WAIT_MS) : FIRST_WAIT_MS;
      return edge === chunk.length || add(chunk.subarray(edge), false);
    },
    end() {
      clearTimeout(timer);
      flush();
      return saved;
    },
  };
}
