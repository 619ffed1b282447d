// What a line of output says about a failure. The words are English ones.

/** `fatal` ends a program, `summary` counts a run's failures, and `error` is any other. */
export const GRADES = ["fatal", "summary", "error"] as const;
export type Grade = (typeof GRADES)[number];

/** Every line that has a grade holds one of these, and few others do. */
export const HINT = /error|fatal|panic|.fail|xcept|aceba|n fau| err!|ot ok|denie/gis;
/** The same for most lines of the first two grades. */
export const GRAVE_HINT = /fatal|panic|n fau|[1-9:] fail|ts? fail|failures[=:]/gi;

const ERROR = new RegExp(
  [
    String.raw`(?<![\w/-]|(?<!\.)\.|\b(?:0|no|without) )(?:error|fatal|panic(?:ked)?|failed|failure|exception|traceback)(?![\w/-]|\.\w|"?[:=] ?(?:0|null|false|none)\b)`,
    String.raw`[\w.](?:error|exception)(?: \[\w+\])?:|\w(?:error|exception)$|^\W*fail\b|^\s*not ok | err!|segmentation fault|permission denied`,
  ].join("|"),
  "i",
);
const FATAL = /(?<!non-?)\bfatal\b|\bpanic(?:ked)?\b|segmentation fault/i;
const SUMMARY =
  /(?<![\w:./-])[1-9]\d* (?:tests? )?(?:failed|failures?|failing|errors)\b|\b(?:result|build):? fail|\b(?:failures|errors|failed)[=:] ?[1-9]/i;
/** A passing test's name often holds the word "error". */
const PASSED = /^\s*(?:[✓✔√]|ok\b|PASS)|(?:\bPASSED\b|\.\.\. ok$)/;

/** What grep, a diff or a numbered listing puts before a line of source. */
const PLACE = /^(?:[\w./@-]+[:-])?(?: *\d+[:\t-])?[+-]?\s*/;
const SOURCE = new RegExp(
  [
    String.raw`^(?:\/\/|\/\*|\* @)`,
    String.raw`^(?:\} *)?(?:catch|except|rescue|if|elif|else|while|for|case|const|let|var|import|export|def|func|fn|pub|function|class|type|public|private|async|await)\b.*(?:[{};,(:]|[=(].*\))$`,
    String.raw`^(?:return|throw|raise|yield|assert|from \S+ import) `,
    String.raw`^[\w.!]+\(.*[{,;)]$`,
    String.raw`^[\w.]+ :?= `,
    String.raw`^\w+\??: [\w.<>[\] |]+[;,]$`,
  ].join("|"),
);
/** A compiler's or a logger's own label, whatever follows it. */
const LABEL = /\b(?:ERROR|FATAL|FAILED)\b(?![_"'(),;])|[):] (?:fatal )?error\b[ \w]{0,10}: /;

/** A line's grade, and where the word is that gives it. */
export function gradeOf(line: string): { grade: Grade; at: number } | undefined {
  const summaryAt = line.search(SUMMARY);
  const at = summaryAt < 0 ? line.search(ERROR) : summaryAt;
  if (at < 0 || PASSED.test(line)) return undefined;
  if (!LABEL.test(line) && SOURCE.test(line.replace(PLACE, "").trimEnd())) return undefined;
  return { at, grade: FATAL.test(line) ? "fatal" : summaryAt < 0 ? "error" : "summary" };
}

/** The same for lines that differ only in times, counts and ids. A number that ends a name, as in TS2322, counts. */
export const likenessOf = (line: string): string =>
  line.replace(/\w+/g, (word) => (/^\d|\d[a-z]|^[\da-f]{4,}$/i.test(word) ? "0" : word));
