// Finds secrets in plain text: after a name or a flag, and by their shape.
import { isSecret, looksLikePassword } from "./names.ts";

export type SecretRange = [start: number, end: number];

const QUOTED = String.raw`"(?:\\.|[^"\\])*"?|'[^']*'?|\x60[^\x60\n]*\x60`;
/** One word of a shell, or one value in JSON or a query. A quote that closes a string around it is not a part of it. */
const WORD = new RegExp(
  String.raw`(?:${QUOTED})(?:\w[^\s"']*)?|(?:\\.|[^\s"'\x60;&|]|[;&|"'](?![\w.-]+=)(?=\w))+`,
  "y",
);
/** The value of an HTTP header, with its quoted parameters and its folded lines (RFC 9110, 11.4; RFC 9112, 5.2). */
const HEADER_VALUE = new RegExp(String.raw`${QUOTED}|(?:\r?\n[ \t]|=\s*"[^"\n]*"|[^"'\x60\r\n])+`, "y");
const REST_OF_LINE = new RegExp(String.raw`${QUOTED}|[|>][+-]?(?:\r?\n[ \t].*)+|.+`, "y");
const ELEMENT_TEXT = /[^<]+/y;
const NESTED_PART = new RegExp(`${QUOTED}|[[\\]{}]`, "g");

const SAMPLE_CHARS = 100;

const NAME = String.raw`([\w.-]{2,80})`;
/** What introduces a value that goes by a name. The first group is the name. */
const INTRODUCTIONS: [introduction: RegExp, value: RegExp][] = [
  [/\b((?:authorization|cookie))["']? *[:=]\s*/gi, HEADER_VALUE],
  [/(pass(?:word|phrase)): +/gi, HEADER_VALUE],
  [new RegExp(`(?<=["'])${NAME}(?:: +| += +)`, "g"), HEADER_VALUE],
  // A line of YAML or of an INI file, where a value may hold spaces.
  [new RegExp(String.raw`^[ \t]*${NAME}(?:: +| += +)`, "gm"), REST_OF_LINE],
  [
    new RegExp(
      String.raw`(?<![\w.-])${NAME}["'\]]{0,2} *(?:=> *|:= *|=(?: +(?=["']))?|(?<= )= +|:(?!\/\/|:)\s*)(?!=)`,
      "g",
    ),
    WORD,
  ],
  [new RegExp(String.raw`(?<![\w-])--?(?!-|no-|ask-|with-)${NAME}(?:\s+|["'], *)(?![\s-])`, "g"), WORD],
  // As in `openclaw config set gateway.auth.token VALUE`.
  [new RegExp(String.raw`(?<=\b(?:set|setx|setenv|config|ENV) )(?:\S{0,80}[/:])?${NAME} +(?!-)`, "g"), WORD],
  [new RegExp(String.raw`\b(?:name|key)["']?: *["']?${NAME}["']?,?\s*["']?value["']?: *`, "gi"), WORD],
  [new RegExp(`<${NAME}>`, "g"), ELEMENT_TEXT],
];

const afterProgram = (programs: string, flag: string): RegExp =>
  new RegExp(String.raw`\b(?:${programs})\b[^|;&\n]{0,300}?\s${flag}`, "g");

/** What introduces a password without naming it. `-p` alone does not: see `mkdir -p` and `ssh -p`. */
const PASSWORD_FLAGS = [
  afterProgram(String.raw`mysql\w*|mariadb|7za?|unrar`, "-p"),
  afterProgram(String.raw`sshpass|login|mongo\w*`, "-p *"),
  afterProgram("redis-cli|valkey-cli", "-a +"),
  afterProgram(String.raw`sqlcmd|zip|unzip|mosquitto_\w+`, "-P *"),
  afterProgram(String.raw`ldap\w+`, "-w *"),
  afterProgram("curl|https?|smbclient", String.raw`(?:-[a-z]*[uUa] *|--(?:proxy-)?user[ =])["']?[^\s:%/]*[:%](?!\/)`),
  /\s-u(?<!journalctl.{0,80}) *[\w.@-]+ +-p *(?![\d:.]+(?:\s|$))/g,
  /\b(?:identified by|(?:with|encrypted) password) +(?=['"])|\bmachine \S+\s+login \S+\s+password +/gi,
];
/** After these flags of any other program, the value decides. */
const POSSIBLE_PASSWORD_FLAG =
  /\s(?:-[pPak] +|(?:-u +|--user[ =])[\w.@-]+:)(?<!\b(?:mkdir|cp|ls|git)\b[^|;&\n]{0,80})/g;

/** People leave `/`, `#` and `@` unescaped in the password of a URL. */
export const URL_CREDENTIALS = /(?<=:\/\/)(?:[^\s/:"]{0,256}:(?!\d+\/)[^\s"]{1,1024}|(?!git@)[^\s/"]{1,4096})(?=@)/g;

const SHAPES = [
  URL_CREDENTIALS,
  // The same without a scheme, as in `me:word@tcp(db)`. An image's digest and a package's version look alike.
  /(?<=(?:^|[\s"'=])(?!mailto:|npm:)[\w.%+-]{1,64}:)(?!\\*\/)[^\s"]{1,256}(?=@(?!sha\d)[\w[])/g,
  /-----BEGIN [A-Z ]*PRIVATE KEY.*?(?:-----END [A-Z ]*-----|$)/gs,
  /(?<=[?&](?:key|sig|signature|code)=)[^\s&#"'`]{8,}/g,
  /(?<=\b[Bb]earer {1,4})(?!tokens?\b|auth|\$)[^\s"'`]{6,}/g,
  // The prefixes of vendors' tokens. Most other tokens are long and random enough for `isRandom`.
  /\b(?:sk-|[spr]k_(?:live|test)_|xox[a-z]-|xapp-|gh[opsur]_|github_pat_|glpat-|gsk_|ya29\.)[\w.-]{8,}/g,
  /\b(?:(?:hf|npm|r8)_[A-Za-z\d]{16,}|(?:AKIA|ASIA|AIza|eyJ)[\w.-]{12,})/g,
  // A Telegram bot's token.
  /(?<!\d)\d{6,}:[\w-]{20,}/g,
];

const LONG_WORD = /[\w+/-]{24,}/g;
const FILE_PATH = /(?:^|[\s"'`=(])(?:~|\.{1,2}|\/[a-z]+|\/Users)\/[^\s?=]*$/;
const NAMES_A_HASH = /\b(?:git|commit|sha\d+|md5|digest|checksum|docker)\b[^\n]*$/i;
/** How far before a word to look for what it is. */
const CONTEXT_CHARS = 200;

/** Random text changes between capitals, small letters and digits every few characters. Names and words don't. */
function isRandom(word: string): boolean {
  const runs = word.match(/[A-Z]?[a-z]+|[A-Z]+|\d+/g) ?? [];
  const meanRun = runs.join("").length / runs.length;
  if (/^[a-z\d]+$/i.test(word)) return word.length >= 24 && meanRun < (/\d/.test(word) ? 5 : 2.6);
  return word.length >= 30 && meanRun < 2.6 && /[G-Z].*[G-Z]/.test(word) && /[g-z]/.test(word);
}

function* randomWords(text: string): Generator<SecretRange> {
  for (const { 0: whole, index } of text.matchAll(LONG_WORD)) {
    const isInUrl = whole.startsWith("//") || text[index - 1] === ".";
    const parts = !isInUrl && isRandom(whole) ? whole.matchAll(/.+/g) : whole.matchAll(/[^/]{24,}/g);
    for (const { 0: word, index: offset } of parts) {
      const start = index + offset;
      const before = text.slice(Math.max(0, start - CONTEXT_CHARS), start);
      const isHash = /^[\da-f]+$/.test(word) && NAMES_A_HASH.test(before);
      if (isHash || FILE_PATH.test(before + word.slice(0, 20))) continue;
      if ([word, ...word.split(/[_+-]/)].some(isRandom)) yield [start, start + word.length];
    }
  }
}

/** The end of the object or list that opens at `start`. */
function endOfNested(text: string, start: number): number {
  let depth = 0;
  for (const { 0: part, index } of text.slice(start).matchAll(NESTED_PART)) {
    if (part === "{" || part === "[") depth++;
    else if ((part === "}" || part === "]") && --depth === 0) return start + index + 1;
  }
  return text.length;
}

/** The range of the value at `start`, without its quotes. */
function valueAt(text: string, start: number, pattern: RegExp): SecretRange {
  pattern.lastIndex = start;
  const value = pattern.exec(text)?.[0] ?? "";
  const end = start + value.length;
  if (/^[{[]/.test(value)) {
    const nestedEnd = endOfNested(text, start);
    return [start, /\w/.test(text[nestedEnd] ?? "") ? Math.max(end, nestedEnd) : nestedEnd];
  }
  if (!/^["'`]/.test(value)) return [start, end - Number(value.endsWith(","))];
  return [start + 1, end - Number(value.length > 1 && value.at(-1) === value[0])];
}

/** The values that follow `introduction` and that `isWanted` takes. */
function* valuesAfter(
  text: string,
  introduction: RegExp,
  pattern: RegExp,
  isWanted: (name: string, value: string) => boolean,
): Generator<SecretRange> {
  let hiddenUpTo = 0;
  for (const { 0: whole, 1: name = "", index } of text.matchAll(introduction)) {
    const start = index + whole.length;
    if (start < hiddenUpTo) continue;
    // Judged by its start, since reading every value whole takes quadratic time on a text such as `a=a=a=`.
    const sample = text.slice(start, start + SAMPLE_CHARS);
    if (!isWanted(name, sample.slice(...valueAt(sample, 0, pattern)))) continue;
    const range = valueAt(text, start, pattern);
    hiddenUpTo = range[1];
    yield range;
  }
}

/** The ranges may overlap, and come in no order. */
export function* findSecrets(text: string): Generator<SecretRange> {
  for (const [introduction, value] of INTRODUCTIONS) yield* valuesAfter(text, introduction, value, isSecret);
  for (const flag of PASSWORD_FLAGS) yield* valuesAfter(text, flag, WORD, (_, value) => isSecret("password", value));
  yield* valuesAfter(text, POSSIBLE_PASSWORD_FLAG, WORD, (_, value) => looksLikePassword(value));
  for (const shape of SHAPES)
    for (const { 0: whole, index } of text.matchAll(shape)) yield [index, index + whole.length];
  yield* randomWords(text);
}
