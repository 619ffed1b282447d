// Recognises a secret by the name of its argument, header or variable.
import { isObject, type Json, tryParse } from "../json/json.ts";

export const REDACTED = "[redacted]";

// These three patterns are tested against a name in snake_case, so `author`, `bypass` and `keyword` don't match.
const SECRET_NAME = new RegExp(
  "(?:pass(?:w(?:or)?d|phrase|code)s?|secrets?|token|credentials?|authorization|cookies?|(?:api|access|private)keys?|" +
    "(?<!sort|primary|foreign|partition|cache|session|public|idempotency|issue|project|object|s_?3|host)_key|" +
    "(?:^|_)(?:(?:ssh|db)?pass|pwd?|auth|bearer|jwt|dsn|creds|psk|otp|cv[cv]|card_?number|security_code|mnemonic))" +
    String.raw`\d*(?:_|$)`,
);
/** `token_file` and `auth_method` say something about a secret, and don't hold one. */
const ABOUT_A_SECRET =
  /_(?:file|path|dir|sock|stdin|env|ur[il]|host|name|user(?:name)?|id|type|mode|method|provider|count|limit|length|ttl)$/;
/** Names that hold a secret in some programs and an ordinary value in others. The value decides. */
const AMBIGUOUS_NAME = /(?:^|_)(?:keys?|tokens|session(?:_?id)?|sid|sig|signature|code|pat|salt|webhook(?:_url)?)$/;

/** A switch, a header's scheme, or a shell's reference to a variable. */
const PLACEHOLDER = /^(?:|[Tt]rue|[Ff]alse|null|[Nn]one|undefined|Bearer|Basic|(?:\w+ )?\$(?:[A-Z_]+|\{\w+\}))$/;
const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** Whether a value mixes letters and digits as passwords do, and paths, ports and identifiers mostly don't. */
export const looksLikePassword = (value: string): boolean =>
  /^(?=.*\d)(?=.*[a-z])[^\s/]{8,}$/i.test(value) &&
  !/\.[a-z]{2,4}$/.test(value) &&
  /[a-z].*[A-Z]|[A-Z].*[a-z]|[!@#$%^*]|[a-z\d]{12}/.test(value.slice(0, 100));

/** Whether `value` is a secret when it goes by `name`. */
export function isSecret(name: string, value: string): boolean {
  const words = name
    .replace(/([a-z\d])([A-Z])/g, "$1_$2")
    .replace(/[^a-z\d]+/gi, "_")
    .replace(/^_|_$/g, "")
    .toLowerCase();
  const isWorkingDirectory = words.endsWith("pwd") && value.startsWith("/");
  if (PLACEHOLDER.test(value) || isWorkingDirectory) return false;
  if (SECRET_NAME.test(words) && !ABOUT_A_SECRET.test(words)) return true;
  if (words === "pin" || words.endsWith("_pin")) return /^\d{4,}$/.test(value);
  if (!AMBIGUOUS_NAME.test(words)) return false;
  if (words.includes("webhook")) return value.includes("://");
  return !words.includes("session_key") && looksLikePassword(value) && !(words.includes("session") && UUID.test(value));
}

/** In `{ name: "X-Api-Key", value }` and `{ selector: "#password", text }`, one field names what another holds. */
const LABEL_FIELDS = ["name", "key", "field", "header", "label", "selector", "element", "type"];
const VALUE_FIELDS = ["value", "values", "text"];
const MAX_LABEL_CHARS = 80;
/** Anything nested deeper is hidden whole, so that no input can overflow the stack. */
const MAX_DEPTH = 64;

/** A copy of a tool's arguments in which every value under a secret's name is hidden, at any depth. */
export function redactFields(value: Json, names: unknown[] = [], depth = 0): Json {
  const text = typeof value === "object" && value !== null ? "(nested)" : String(value);
  const isNamed = (name: unknown): boolean =>
    typeof name === "string" && name.length <= MAX_LABEL_CHARS && isSecret(name, text);
  if (depth > MAX_DEPTH || names.some(isNamed)) return REDACTED;
  if (Array.isArray(value)) {
    // A header may be a pair: `["X-Api-Key", value]`.
    const isPair = value.length === 2 && typeof value[0] === "string" && /^[\w-]+$/.test(value[0]);
    return value.map((item, index) => redactFields(item, isPair && index === 1 ? [value[0]] : names, depth + 1));
  }
  if (isObject(value)) {
    const labels = LABEL_FIELDS.map((field) => value[field]);
    const namesOf = (field: string): unknown[] => (VALUE_FIELDS.includes(field.toLowerCase()) ? labels : [field]);
    return Object.fromEntries(
      Object.entries(value).map(([field, inner]) => [field, redactFields(inner, namesOf(field), depth + 1)]),
    );
  }
  const parsed = /^\s*[{[]/.test(text) ? tryParse(text) : undefined;
  if (parsed === undefined) return value;
  const redacted = JSON.stringify(redactFields(parsed, [], depth + 1));
  return redacted.includes(REDACTED) ? redacted : value;
}
