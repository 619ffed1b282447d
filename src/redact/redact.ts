// The one redactor for all that the guard writes in its own words. Those words reach chats, an agent's memory and
// git repositories. Saved logs of output don't pass through it: they stay whole, and only their owner can read them.
import { spellingsOf } from "./escapes.ts";
import { findSecrets, type SecretRange, URL_CREDENTIALS } from "./find.ts";
import { isSecret, REDACTED } from "./names.ts";

/** One or more sets of environment variables. The values of the secret ones are hidden wherever they stand. */
export type Variables = NodeJS.ProcessEnv | NodeJS.ProcessEnv[];

/** Shorter values would hide ordinary words. OpenClaw 2026.9.6 has the same bound, in secret-redaction-registry.ts. */
const MIN_VALUE_CHARS = 6;
/** How far past the end of a quotation a secret is followed. Longer than any token or private key. */
const LOOK_AHEAD_CHARS = 8192;
const MAX_COMMAND_CHARS = 300;

function secretValues(variables: Variables): Set<string> {
  const values = [variables]
    .flat()
    .flatMap((set) => Object.entries(set))
    .flatMap(([name, value = ""]) => [
      ...(isSecret(name, value) ? [value.trim(), ...value.split(/\s*\n\s*/)] : []),
      ...(value.match(URL_CREDENTIALS) ?? []).map((credentials) => credentials.replace(/^[^:]*:|^\D*$/, "")),
    ]);
  // A form writes a space as `+`.
  const spellings = values.flatMap((value) => [value, value.replaceAll(" ", "+")]).flatMap(spellingsOf);
  return new Set(spellings.map(({ text }) => text).filter(({ length }) => length >= MIN_VALUE_CHARS));
}

/** The variables that hold a secret. Many short texts are redacted far more quickly with only these. */
export const onlySecrets = (variables: Variables): Variables =>
  [variables]
    .flat()
    .flatMap((set) => Object.entries(set).map(([name, value]) => ({ [name]: value })))
    .filter((variable) => secretValues(variable).size > 0);

function* occurrences(text: string, values: Set<string>): Generator<SecretRange> {
  for (const value of values)
    for (let at = text.indexOf(value); at >= 0; at = text.indexOf(value, at + value.length))
      yield [at, at + value.length];
}

/** Redacts the part of `text` before `limit`. What follows serves only to recognise a secret that starts before it. */
function redactUpTo(text: string, limit: number, variables: Variables): string {
  const values = secretValues(variables);
  const ranges = spellingsOf(text).flatMap(({ text: plain, origin }) =>
    [...findSecrets(plain), ...occurrences(plain, values)].map(
      ([start, end]): SecretRange => [origin(start), origin(end)],
    ),
  );
  let redacted = "";
  let copiedUpTo = 0;
  for (const [start, end] of ranges.filter(([start]) => start < limit).sort(([a], [b]) => a - b)) {
    if (start > copiedUpTo || redacted === "") redacted += text.slice(copiedUpTo, start) + REDACTED;
    copiedUpTo = Math.max(copiedUpTo, end);
  }
  return redacted + text.slice(copiedUpTo, limit);
}

/** Hides secrets by their name, their shape and their value, also where they are escaped for JSON, a URL or a shell. */
export const redact = (text: string, variables: Variables = process.env): string =>
  redactUpTo(text, text.length, variables);

/** The start of a text of any length. It is redacted before it is shortened, so that no part of a secret is left. */
export function redactedStart(text: string, maxChars: number, variables: Variables = process.env): string {
  // Redacting shortens the text, so more is read than will be shown.
  const limit = 4 * maxChars;
  const redacted = redactUpTo(text.slice(0, limit + LOOK_AHEAD_CHARS), limit, variables);
  return redacted.length > maxChars || text.length > limit
    ? `${redacted.slice(0, maxChars).toWellFormed()}...`
    : redacted;
}

/** A command line as an event quotes it. */
export const redactedCommand = (command: unknown, variables: Variables): string | undefined =>
  typeof command === "string" && command ? redactedStart(command, MAX_COMMAND_CHARS, variables) : undefined;
