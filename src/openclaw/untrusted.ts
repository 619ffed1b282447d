// The gateway puts web pages and mail between markers that tell the model not to obey them. No cut may undo that.
const MARKER = /<<<(END_)?EXTERNAL_UNTRUSTED_CONTENT[^<>\n]{0,60}>>>/g;
/** Room for the two markers that a cut may add. */
export const MARKERS_BYTES = 130;

export const hasUntrusted = (text: string): boolean => text.includes("EXTERNAL_UNTRUSTED_CONTENT");

const lastMarker = (text: string): RegExpMatchArray | undefined => [...text.matchAll(MARKER)].at(-1);

/** Closes untrusted text that the head of `whole` leaves open, and opens again what its tail lies in. */
export function joinUntrusted(whole: string, head: string, notice: string, tail: string): string {
  if (!hasUntrusted(whole)) return head + notice + tail;
  const last = lastMarker(head);
  const [first] = tail.matchAll(MARKER);
  // The gateway's own cut may have taken the closing marker.
  const final = first || !tail ? undefined : lastMarker(whole);
  const around = first?.[1] ? first : final?.[1] ? undefined : final;
  const close = last && !last[1] ? `${head.endsWith("\n") ? "" : "\n"}${last[0].replace("<<<", "<<<END_")}\n` : "";
  const open = around ? `${around[0].replace("END_", "")}\n` : "";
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
