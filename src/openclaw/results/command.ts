// Results of `exec` and `process`: a command's output, and then the words that say how it ended.
import { tailShareOf } from "../../settings/caps.ts";
import { shortenJsonAgain } from "../../truncate/json.ts";
import { mergeCuts } from "../../truncate/merge.ts";
import { NOTICE_BYTES, NOTICE_LINES, readEarlierCut, takeNotice } from "../../truncate/notice.ts";
import { type Cutting, fitFor, fits, MIN_BYTES, passes, type Shape } from "./shape.ts";
import { jsonOrText } from "./text.ts";

/** How the watchdog's note and the gateway's status begin. */
const ENDING =
  /\n\n(?:.{0,20}LLM Stream Guard|\(Command exited with code |Command (?:timed out|aborted|not found|not executable)|Process (?:still running|exited with|stopped by))/;
/** The longest note, and the longest advice that the gateway adds to a status. */
const MAX_ENDING_CHARS = 2000;
const MAX_ENDING_LINES = 20;
/** A plain status comes on top of the limit. What is longer comes out of it. */
export const FREE_ENDING_BYTES = 200;

function cutOutput(output: string, cutting: Cutting, alwaysMerges: boolean): string {
  const earlier = readEarlierCut(output);
  const count = earlier?.gaps.length ?? Number(takeNotice(output) !== undefined);
  if (count === 0) return jsonOrText(output, cutting);
  const isWithin = fits(output, { bytes: cutting.bytes + NOTICE_BYTES, lines: cutting.lines + NOTICE_LINES });
  if (isWithin && !(alwaysMerges && count > 1)) return output;
  // What only quotes a notice, as a search in a transcript does, is no flood.
  if (!earlier && passes(output, cutting)) return output;
  if (earlier) return mergeCuts(earlier, cutting, tailShareOf(cutting.settings), cutting.isSource);
  return shortenJsonAgain(output, fitFor(cutting)) ?? jsonOrText(output, cutting);
}

function cutCommand(text: string, cutting: Cutting, alwaysMerges: boolean): string {
  const last = text.slice(-MAX_ENDING_CHARS).split("\n").slice(-MAX_ENDING_LINES).join("\n");
  const found = last.search(ENDING);
  const ending = found < 0 ? "" : last.slice(found);
  const bytes = Math.max(MIN_BYTES, cutting.bytes - Math.max(0, Buffer.byteLength(ending) - FREE_ENDING_BYTES));
  return cutOutput(text.slice(0, text.length - ending.length), { ...cutting, bytes }, alwaysMerges) + ending;
}

export const execResult: Shape = (text, cutting) => cutCommand(text, cutting, true);

/** What stands between two notices of a poll may be the very line that the model is waiting for. */
export const processResult: Shape = (text, cutting) => cutCommand(text, cutting, false);
