// The start of an output is shown as it comes, so that a prompt or a server's address doesn't wait for the end.
import { NEWLINE } from "../../../src/truncate/bytes.ts";
import type { Limit } from "../../../src/truncate/ends.ts";
import { openKeyAt } from "../../../src/truncate/secrets.ts";
import { isPlain } from "../../../src/truncate/terminal.ts";

/**
 * How much of `waiting` may be shown within `room`. Only whole lines, unless the command has paused. Colours, redraws
 * and binary data wait: if there is a cut, they must not have used up the budget.
 */
export function showable(waiting: Buffer, room: Limit, hasPaused: boolean): Limit {
  const taken = { bytes: 0, lines: 0 };
  while (taken.lines < room.lines && taken.bytes < waiting.length) {
    const lineEnd = waiting.indexOf(NEWLINE, taken.bytes) + 1;
    const end = lineEnd || waiting.length;
    if ((!lineEnd && !hasPaused) || end > room.bytes || !isPlain(waiting.subarray(taken.bytes, end))) break;
    // A cut may yet fall before the key's end.
    if (openKeyAt(waiting.toString("latin1", taken.bytes, end)) >= 0) break;
    taken.bytes = end;
    if (lineEnd) taken.lines++;
  }
  return taken;
}
