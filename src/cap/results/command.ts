// Results of `exec` and `process`: a command's output, and then the words that say how it ended.
import { tailShareOf } from "../../settings/caps.ts";
import { fitJson, parseDocument, withNotice } from "../json.ts";
import { NOTICE_BYTES, NOTICE_LINES } from "../notice.ts";
import { fits, type Job, MIN_BYTES, type Shape } from "./job.ts";
import { keptIn, mergeCuts, OWN_NOTICE, readEarlierCut } from "./merge.ts";
import { jsonOrText } from "./text.ts";

/** How the watchdog's note and the gateway's status begin. */
const ENDING =
  /\n\n(?:.{0,20}LLM Stream Guard|\(Command exited with code |Command (?:timed out|aborted|not found|not executable)|Process (?:still running|exited with|stopped by))/;
/** The longest note, and the longest advice that the gateway adds to a status. */
const MAX_ENDING_CHARS = 2000;
const MAX_ENDING_LINES = 20;
/** A plain status comes on top of the limit. What is longer comes out of it. */
export const FREE_ENDING_BYTES = 200;

/** JSON that the process tier has shortened has its notice inside a string. */
function shortenAgain(output: string, job: Job): string | undefined {
  const notice = OWN_NOTICE.exec(output);
  const rest = notice && output.replace(notice[0], "...");
  const value = rest && parseDocument(rest);
  const fitted = value && fitJson(value, { bytes: job.bytes, tailShare: tailShareOf(job.settings) });
  return (
    fitted && notice && withNotice(fitted, Number(notice[1]) + Buffer.byteLength(rest ?? ""), () => keptIn(notice))
  );
}

function cutOutput(output: string, job: Job, alwaysMerges: boolean): string {
  const earlier = readEarlierCut(output);
  const count = earlier?.gaps.length ?? Number(OWN_NOTICE.test(output));
  if (count === 0) return jsonOrText(output, job);
  const isWithin = fits(output, { bytes: job.bytes + NOTICE_BYTES, lines: job.lines + NOTICE_LINES });
  if (isWithin && !(alwaysMerges && count > 1)) return output;
  if (earlier) return mergeCuts(earlier, job, tailShareOf(job.settings));
  return shortenAgain(output, job) || jsonOrText(output, job);
}

function cutCommand(text: string, job: Job, alwaysMerges: boolean): string {
  const last = text.slice(-MAX_ENDING_CHARS).split("\n").slice(-MAX_ENDING_LINES).join("\n");
  const found = last.search(ENDING);
  const ending = found < 0 ? "" : last.slice(found);
  const bytes = Math.max(MIN_BYTES, job.bytes - Math.max(0, Buffer.byteLength(ending) - FREE_ENDING_BYTES));
  return cutOutput(text.slice(0, text.length - ending.length), { ...job, bytes }, alwaysMerges) + ending;
}

export const execResult: Shape = (text, job) => cutCommand(text, job, true);

/** What stands between two notices of a poll may be the very line that the model is waiting for. */
export const processResult: Shape = (text, job) => cutCommand(text, job, false);
