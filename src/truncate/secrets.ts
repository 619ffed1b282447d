// Whoever reads a cut may redact it, and knows a secret only when it is whole. So no cut falls inside one.
import { firstBytes, lastBytes } from "./bytes.ts";

/** Longer than any token. A longer run of letters is data, and may be cut anywhere. */
const REACH = 4096;
const NAME = "key|token|secret|pass|pwd|auth|credential|cookie|signature|session|jwt|bearer|card|cv[cv]";
const VALUE = String.raw`(?:(?:bearer|basic|bot) +)?(?:\\*"[^"\n]*"?|'[^'\n]*'?|[^\s"']{1,256})`;
/** What has to stay in one piece. A second group holds the part of it that ends with the first. */
const SPANS = [
  new RegExp(String.raw`(${NAME})(?<=(["']?[\w.-]{1,60}))[\w.-]{0,40}[\\"']{0,4}(?:\s*[=:]\s*| +)${VALUE}`, "gi"),
  /(?:authorization|cookie)["']?: *[^"'\n]+/gi,
  /:\/\/[^\s/@]*@/g,
  /[\w+/=.~:%-]{8,}/g,
];
const KEY_EDGE = /-----(BEGIN|END) [A-Z ]*PRIVATE KEY-----(?:\r?\n)?/g;
const KEY_BODY = /[A-Za-z\d+/]{32}/;
const AWAITS_VALUE = new RegExp(String.raw`(?:${NAME})[\w.-]{0,40}["']? *[=:]\s*$`, "i");

/** The nearest place at or before (`step` -1) or after (`step` 1) `index` that is inside nothing like a secret. */
function edgeNear(text: string, index: number, step: 1 | -1): number {
  const start = Math.max(0, index - REACH);
  const near = text.slice(start, index + REACH);
  const spans = SPANS.flatMap((pattern) => [...near.matchAll(pattern)])
    .map(({ 0: whole, 1: name = "", 2: upToName = "", index: at }) => ({
      from: start + at + name.length - upToName.length,
      to: start + at + whole.length,
    }))
    .filter(({ from, to }) => to - from < REACH)
    .sort((a, b) => (step > 0 ? a.from - b.from : b.to - a.to));
  return spans.reduce((edge, { from, to }) => (from < edge && edge < to ? (step > 0 ? to : from) : edge), index);
}

/** Where a private key begins that `text` doesn't end, or -1. */
export function openKeyAt(text: string): number {
  const last = [...text.matchAll(KEY_EDGE)].at(-1);
  return last?.[1] === "BEGIN" ? last.index : -1;
}

/** A line that only names the start of a key is no reason to give up what follows it. */
export function beforeOpenKey(head: string): string {
  const at = openKeyAt(head);
  return at >= 0 && KEY_BODY.test(head.slice(at)) ? head.slice(0, at) : head;
}

/** `before` is what the cut takes just ahead of `tail`. */
export function afterOpenSecret(tail: string, before = ""): string {
  const [first] = tail.matchAll(KEY_EDGE);
  if (first?.[1] === "END") return tail.slice(first.index + first[0].length);
  return before.endsWith("\n") && AWAITS_VALUE.test(before)
    ? tail.replace(/^\s*(?:(["']).*?\1|\S*)[ \t]*\n?/, "")
    : tail;
}

/** The start of `text`, in at most `limit` bytes. */
export function safeStart(text: string, limit: number): string {
  const { length } = firstBytes(text, limit);
  return length === text.length ? text : beforeOpenKey(text.slice(0, edgeNear(text, length, -1)));
}

/** The end of `text`, in at most `limit` bytes. */
export function safeEnd(text: string, limit: number): string {
  const { length } = lastBytes(text, limit);
  if (length === text.length) return text;
  return afterOpenSecret(text.slice(edgeNear(text, text.length - length, 1)).replace(/^[\udc00-\udfff]/, ""));
}

/** Whether `text` has the start of a key without its end, or the end without the start. */
export const hasBrokenKey = (text: string): boolean =>
  !/^(?:BE)*$/.test([...text.matchAll(KEY_EDGE)].map(([, edge]) => edge?.[0]).join(""));
