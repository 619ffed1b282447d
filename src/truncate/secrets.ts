// Keeps cuts out of secrets. The gateway redacts a tool's output after the guard has cut it, and it recognises a secret
// only when that is whole and still has its name. So a cut moves to the nearest place outside anything that may be one.
// Keeping too much together costs only a few bytes, so these rules are looser than those of src/redact. They cover the
// forms in OpenClaw 2026.9.6's src/logging/redact-patterns.ts and packages/acp-core/src/structured-auth-redaction.ts.
import { firstBytes, lastBytes } from "./bytes.ts";

/** How far from a cut a secret is looked for. Common servers refuse a longer HTTP header. */
export const SECRET_REACH = 8192;

const NAME = "key|token|secret|pass|pwd|auth|credential|cookie|sig|session|jwt|card|cv[cv]|code(?==)|security.?code";
/** White space, also as it is written inside a JSON string. */
const SPACE = String.raw`(?:\s|\\+[rnt])`;
const QUOTE = String.raw`\\*["']`;
const QUOTED = String.raw`"(?:\\.|[^"\\\n])*"?|\\+"(?:[^"\n]|\\{3}")*"?|\\*'[^'\n]*'?|\x60[^\x60\n]*\x60?`;
const VALUE = String.raw`(?:(?:bearer|basic|bot)${SPACE}+)?(?:${QUOTED}|["']?[^\s"']+)`;
/** A line break that is followed by indentation continues an HTTP header (RFC 9112, 5.2). */
const FOLD = String.raw`(?:\r?\n|(?:\\+r)?\\+n)(?:[ \t]|\\+t)`;
const PARAMETER = String.raw`=(?:[ \t]|${FOLD})*(?:${QUOTE}(?:${FOLD}|\\+"(?![\s,;\\"'}]|$)|[^"\r\n])*"?)`;
const HEADER_VALUE = String.raw`(?:${PARAMETER}|${FOLD}|\\+t|[^"\\\r\n])+`;

/** A name with its value. Each match starts inside the name. */
const NAMED_VALUES = [
  String.raw`(?:${NAME})[\w.-]{0,40}(?:${QUOTE})?(?:${SPACE}*[=:]${SPACE}*|[ \t]+)${VALUE}`,
  // After these, the value may stand on the next line.
  String.raw`(?:--[\w-]{0,40}(?:${NAME})[\w-]{0,40}|bearer|flyv1)${SPACE}+${VALUE}`,
  String.raw`(?:${NAME})[\w.-]{0,40}"\s*:\s*"[^"]*"`,
  String.raw`(?:authorization|cookie)(?:${QUOTE})?[ \t]*[:=]${SPACE}*(?:${QUOTE})?(?:\w+${SPACE}+)?${HEADER_VALUE}`,
  // The value of such a header, as a string of its own in JSON.
  String.raw`^[\w-]+ +\w+(?==)${HEADER_VALUE}`,
  String.raw`(?:body|form)\s*[:=]\s*["'\x60]?[\w%-]+=[^\s"]*`,
  String.raw`discord[^]{0,40}?\b[\w-]{24}\.[\w.-]+`,
].map((source) => new RegExp(source, "gi"));
/** No name is longer. */
const NAME_CHARS = 128;
const START_OF_NAME = /(?:\\*["'])?[\w.?&-]*$/;

/** Any word may be a token, or a URL that holds one. A run past its bound is data, and may be cut anywhere. */
const WORDS: [pattern: RegExp, maxChars: number][] = [
  [/[^\s"]{8,}/g, 1024],
  [/:\/\/[^\s"@]*@|[\w+/=.~:%@-]{8,}/g, 4096],
];

const KEY_EDGE = /-----(BEGIN|END) [A-Z ]*PRIVATE KEY-----(?:\r?\n)?/g;
const KEY_BODY = /[A-Za-z\d+/]{32}/;

type Span = { from: number; to: number };

function* spansIn(text: string): Generator<Span> {
  for (const pattern of NAMED_VALUES) {
    pattern.lastIndex = 0;
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      const [from, to] = [match.index, pattern.lastIndex];
      // The end of this value may be the name of the next, as in `auth: token: abc`.
      pattern.lastIndex = Math.max(from + 1, to - NAME_CHARS);
      yield { from, to };
    }
  }
  for (const [pattern, maxChars] of WORDS)
    for (const { 0: word, index } of text.matchAll(pattern))
      if (word.length < maxChars) yield { from: index, to: index + word.length };
}

/** The nearest place at or before (`step` -1) or after (`step` 1) `index` that is inside nothing like a secret. */
function edgeNear(text: string, index: number, step: 1 | -1): number {
  const start = Math.max(0, index - SECRET_REACH);
  const near = text.slice(start, index + SECRET_REACH);
  const spans = [...spansIn(near)].sort((a, b) => (step > 0 ? a.from - b.from : b.to - a.to));
  let edge = index - start;
  for (const { from, to } of spans) {
    if (to <= edge || from - NAME_CHARS >= edge) continue;
    const nameStart = from - (START_OF_NAME.exec(near.slice(Math.max(0, from - NAME_CHARS), from))?.[0].length ?? 0);
    if (nameStart < edge) edge = step > 0 ? to : nameStart;
  }
  return start + edge;
}

/** Where a private key begins that `text` doesn't end, or -1. */
export function openKeyAt(text: string): number {
  const last = [...text.matchAll(KEY_EDGE)].at(-1);
  return last?.[1] === "BEGIN" ? last.index : -1;
}

/** `head` without the start of a secret that goes on in `after`, the text that the cut removes. */
export function beforeOpenSecret(head: string, after: string): string {
  const edge = edgeNear(head + after.slice(0, SECRET_REACH), head.length, -1);
  // Where only indentation would be left of a line, that goes too.
  const safe = edge < head.length ? head.slice(0, edge).replace(/(?<=\n)[ \t]+$/, "") : head;
  // A line that only mentions the start of a key is no reason to give up what follows it.
  const keyStart = openKeyAt(safe);
  return keyStart >= 0 && KEY_BODY.test(safe.slice(keyStart)) ? safe.slice(0, keyStart) : safe;
}

/** `tail` without the rest of a secret that began in `before`, the text that the cut removes. */
export function afterOpenSecret(tail: string, before: string): string {
  const context = before.slice(-SECRET_REACH);
  const edge = edgeNear(context + tail, context.length, 1) - context.length;
  const safe = edge > 0 ? tail.slice(edge).replace(/^[\udc00-\udfff]|^[ \t]*\r?\n/, "") : tail;
  const [first] = safe.matchAll(KEY_EDGE);
  return first?.[1] === "END" ? safe.slice(first.index + first[0].length) : safe;
}

/** The start of `text`, in at most `limit` bytes. */
export function safeStart(text: string, limit: number): string {
  const { length } = firstBytes(text, limit);
  return length === text.length ? text : beforeOpenSecret(text.slice(0, length), text.slice(length));
}

/** The end of `text`, in at most `limit` bytes. */
export function safeEnd(text: string, limit: number): string {
  const start = text.length - lastBytes(text, limit).length;
  return start === 0 ? text : afterOpenSecret(text.slice(start), text.slice(0, start));
}

/** Whether `text` has the start of a key without its end, or the end without the start. */
export const hasBrokenKey = (text: string): boolean =>
  !/^(?:BE)*$/.test([...text.matchAll(KEY_EDGE)].map(([, edge]) => edge?.[0]).join(""));
