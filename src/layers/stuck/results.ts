// What a result says: what is left of it without noise, and whether it tells of a failure.

const ID = new RegExp(
  [
    /\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/,
    /\b0x[\da-f]{6,}/,
    /\b(?=\d{0,63}[a-f])(?=[a-f]{0,63}\d)[\da-f]{8,64}\b/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gi",
);

/** What differs between two runs of a command that did the same. Other numbers are progress: a line, a page, a count. */
const NOISE = new RegExp(
  [
    /\d{4}[-/]\d\d[-/]\d\d[T _]\d\d[\d:.,-]+Z?/,
    /\b\d\d?:\d\d:\d\d(?:[.,]\d+)?/,
    /\b1\d{9}(?:\d{3}|\.\d+)?\b/,
    /\b(?:\d+(?:\.\d+)? ?(?:[nµum]?s|secs?|(?:milli)?seconds?|m|mins?|minutes?|h)(?![a-z]))+/,
    ID,
    /\b(?:req|msg|call|toolu|run|trace)_\w{8,}/,
    /(?:\bpid|\battempt|\bretry|\(node|duration|elapsed|took|time(?:stamp)?)(?:_?ms)?\W{1,4}\d[\d.]*/,
    /(?:request|trace|message|correlation|run|call|chunk)[ _-]?id\W{1,4}[\w-]+/,
    /\/tmp\/tmp[\w.]{6,}/,
    /\[TRUNCATED \d+ bytes[^\]\n]{0,1100}\]/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gi",
);

/** The guard's remarks, and the like of other guards, which count the repeats or name a new file each time. */
const REMARK = /\s*\[(?:LLM Stream Guard|System note)\b.*/g;
const HAS_REMARK = /\[(?:LLM Stream Guard|System note)\b/;

/** A remark comes last, and is at most this long. */
const REMARK_CHARS = 2000;

export const withoutRemarks = (result: string): string =>
  HAS_REMARK.test(result.slice(-REMARK_CHARS))
    ? result.slice(0, -REMARK_CHARS) + result.slice(-REMARK_CHARS).replace(REMARK, "")
    : result;

/** The search for noise in this much takes a few milliseconds. A longer result is compared as it is. */
const STEADIED_CHARS = 100_000;

/** From this share on, ids are what a result is about: a job taken from a queue, a stash that was dropped. */
const ID_SHARE = 0.4;

/** A result without what differs from run to run, unless that is the very answer: an id, a time, a measurement. */
export function steadied(result: string, hasFailed: boolean): string {
  if (result.length > STEADIED_CHARS) return result;
  const steady = result.replace(NOISE, "#").replace(/ {2,}/g, " ").trimEnd();
  if (hasFailed) return steady;
  const isMostly = (rest: string): boolean => rest.length <= result.length * (1 - ID_SHARE);
  return !/[\p{L}\n]/u.test(steady) || (isMostly(steady) && isMostly(result.replace(ID, ""))) ? result : steady;
}

/** Not `0 errors`, nor `"error": null`. */
const FAILURE =
  /(?<!\b(?:0|no) )(?:errors?|fail(?:s|ed|ing|ure)?|exception|traceback|fatal|invalid|denied|refused|unable|(?:can|could |did |does )not|no such|not found|no (?!error|issue|problem)(?:\w+ ){1,2}found)\b(?!\W{1,4}(?:null|false|0\b|\[\]|""))/gi;
const BAD_EXIT = /\bexit(?:ed with)? (?:code|status):? [1-9]/i;
/** A failure is named at the start of a result, and an exit code at its end. */
const START_CHARS = 240;
const END_CHARS = 48;
/** A word is quoted from the call if this much before or after it is too. */
const QUOTED_CHARS = 3;

/** Most protocols have no flag for a failure, and a command that exits badly is seldom flagged. */
export function tellsOfFailure(result: string, call: string): boolean {
  if (BAD_EXIT.test(result.slice(-END_CHARS))) return true;
  const start = result.slice(0, START_CHARS);
  for (const { 0: words, index } of start.matchAll(FAILURE)) {
    // A result may quote its call: the path `src/errors.ts`, or a message that says "the backup failed".
    const end = index + words.length;
    const sides = [result.slice(Math.max(0, index - QUOTED_CHARS), end), result.slice(index, end + QUOTED_CHARS)];
    if (!sides.some((side) => side.length === words.length + QUOTED_CHARS && call.includes(side))) return true;
  }
  return false;
}
