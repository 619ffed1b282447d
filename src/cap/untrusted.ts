// The gateway puts web pages and mail between markers that tell the model not to obey them. No cut may undo that.
const MARKER = /<<<(END_)?EXTERNAL_UNTRUSTED_CONTENT[^<>\n]{0,60}>>>/g;
/** Room for the two markers that a cut may add. */
export const MARKERS_BYTES = 130;

export const hasUntrusted = (text: string): boolean => text.includes("EXTERNAL_UNTRUSTED_CONTENT");

/** Closes untrusted text that the head leaves open, and opens again what the tail closes. */
export function joinUntrusted(head: string, notice: string, tail: string): string {
  const last = [...head.matchAll(MARKER)].at(-1);
  const [first] = tail.matchAll(MARKER);
  const close = last && !last[1] ? `${head.endsWith("\n") ? "" : "\n"}${last[0].replace("<<<", "<<<END_")}\n` : "";
  const open = first?.[1] ? `${first[0].replace("END_", "")}\n` : "";
  return head + close + notice + open + tail;
}

/** Takes apart a text that is one piece of untrusted content: the warning and marker, the content, the last marker. */
export function unwrapUntrusted(text: string): [before: string, content: string, after: string] | undefined {
  const before = /^(?:SECURITY NOTICE:[^<]{0,2000}|\s*)<<<EXTERNAL_UNTRUSTED_CONTENT.*\n(?:.+\n){0,5}?---\n/.exec(
    text,
  )?.[0];
  const end = before ? text.lastIndexOf("\n<<<END_EXTERNAL_UNTRUSTED_CONTENT") : -1;
  return before && end >= before.length ? [before, text.slice(before.length, end), text.slice(end)] : undefined;
}
