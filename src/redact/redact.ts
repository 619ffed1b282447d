// An incident is indexed for search and often committed to git, so this errs towards hiding.
const HIDDEN = "[redacted]";
const SECRET_NAME = "(?:key|token|secret|pass|pwd|auth|credential|cookie|session|signature|dsn)";
const VALUE = `(?:"[^"]*"?|'[^']*'?|[^\\s"';&|]+)+`;
/** Shorter values, such as `true`, would hide ordinary words. */
const MIN_KNOWN_CHARS = 8;

/** What is searched for secrets before a text is shortened, so that a cut through one can't leave its start. */
const MAX_SEARCHED_CHARS = 8192;
const MAX_COMMAND_CHARS = 300;

const PATTERNS: [RegExp, string][] = [
  // A URL with no scheme, as in `me:word@tcp(db)` and `--proxy me:word@host`.
  [/((?:^|[\s"'=])[\w.%+-]{1,64}:)(?!\\?\/)\S{1,256}@(?=[\w[])/g, `$1${HIDDEN}@`],
  [/-----BEGIN [A-Z ]*PRIVATE KEY.*/gs, HIDDEN],
  [/\b((?:authorization|cookie)["']?: *["']?)[^"'\n]+/gi, `$1${HIDDEN}`],
  [/\b(bearer +)[^\s"']+/gi, `$1${HIDDEN}`],
  [new RegExp(`(${SECRET_NAME}[\\w.-]{0,40}\\\\?["']? *[=:] *)${VALUE}`, "gi"), `$1${HIDDEN}`],
  [new RegExp(`((?:^|[\\s"'])--?[\\w-]{0,40}${SECRET_NAME}[\\w-]{0,40} +)${VALUE}`, "gi"), `$1${HIDDEN}`],
  // As in `openclaw config set gateway.auth.token word`, and the signature of a signed link.
  [
    new RegExp(`(\\b(?:set|config) +[\\w./:-]{0,80}${SECRET_NAME}[\\w.-]{0,40} +|[?&]sig=)${VALUE}`, "gi"),
    `$1${HIDDEN}`,
  ],
  // As in `curl -u me:word`, `mysql -pword`, `sshpass -p word` and `redis-cli -a word`.
  [new RegExp(`(\\s(?:-[upa] *|--user[ =]))${VALUE}`, "g"), `$1${HIDDEN}`],
  [/\b(?:sk|pk|rk|xox[a-z]|xapp|gh[a-z]|github_pat|glpat|hf|npm|gsk)[-_][\w-]{8,}/g, HIDDEN],
  [/\b(?:AKIA|ASIA|AIza|eyJ)[\w.-]{12,}/g, HIDDEN],
];

/** People leave `/`, `#` and `@` unescaped in a password. JSON may escape the slashes before it. */
export const withoutUrlPasswords = (text: string): string =>
  text.replace(/(:\\?\/\\?\/)(?:[^\s/:]{0,256}:\S{1,1024}|[^\s/]{1,4096})@/g, `$1${HIDDEN}@`);

/** A long run of letters and digits is a key more often than it is a word. */
const hideRandom = (word: string): string => (/\d/.test(word) && /[a-z]/i.test(word) ? HIDDEN : word);

/** Hides what looks like a secret, and the values of those variables of `env` that are named like one. */
export function redact(text: string, env: NodeJS.ProcessEnv = process.env): string {
  const isSecret = new RegExp(SECRET_NAME, "i");
  const known = Object.entries(env).flatMap(([name, value = ""]) =>
    isSecret.test(name) && value.length >= MIN_KNOWN_CHARS && !/^(OLD)?PWD$/.test(name) ? [value] : [],
  );
  const plain = known.reduce((rest, value) => rest.replaceAll(value, HIDDEN), text);
  const hidden = PATTERNS.reduce(
    (rest, [pattern, replacement]) => rest.replace(pattern, replacement),
    withoutUrlPasswords(plain),
  );
  return hidden.replace(/[\w+-]{24,}/g, (word) => (/[a-z\d]{12}/i.test(word) ? hideRandom(word) : word));
}

/** The redacted start of a text. */
export function redactedStart(text: string, chars: number, env: NodeJS.ProcessEnv = process.env): string {
  const hidden = redact(text.slice(0, MAX_SEARCHED_CHARS), env);
  return hidden.length > chars ? `${hidden.slice(0, chars).toWellFormed()}...` : hidden;
}

/** A command as an event names it. */
export const redactedCommand = (command: unknown, env: NodeJS.ProcessEnv): string | undefined =>
  typeof command === "string" && command ? redactedStart(command, MAX_COMMAND_CHARS, env) : undefined;
