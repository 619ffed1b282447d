// Cuts one result by its rule. Every request brings all the earlier results again, so cuts are remembered.

import { createHash } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { Answered } from "../../openclaw/calls.ts";
import { unfolded } from "../../openclaw/results/fetched.ts";
import type { Rule } from "../../openclaw/results/rules.ts";
import { isRaw } from "../../openclaw/results/rules.ts";
import { passes, shrinkTo } from "../../openclaw/results/shape.ts";
import { hasUntrusted } from "../../openclaw/untrusted.ts";
import type { CapSettings } from "../../settings/caps.ts";
import { NO_SLACK } from "../../truncate/ends.ts";
import { type Kept, NOTICE_BYTES } from "../../truncate/notice.ts";

/** The cuts of some 3,000 floods, in characters. Past it, a cut is made again. */
const REMEMBERED_CHARS = 32_000_000;

export interface Keeper {
  keep(tool: string, whole: string): Kept;
  /** A log that has gone is written again, for as long as a request points to it. */
  isKept(file: string): boolean;
}

export type CutResult = (answered: Answered, rule: Rule, hasCursor: boolean) => string;

const isUncut = (text: string, rule: Rule): boolean =>
  !rule.mayCutAnySize && text.length <= rule.chars + rule.slack.bytes && passes(text, rule);

/** `keep` is called at most once for each text. */
export function cutResult(
  answered: Answered,
  rule: Rule,
  shared: { settings: CapSettings; hasCursor: boolean },
  keep: (whole: string) => Kept,
): string {
  const {
    tool,
    args,
    result: { text },
  } = answered;
  if (isUncut(text, rule)) return text;
  const kept = new Map<string, Kept>();
  function keepOnce(whole: string): Kept {
    const isPage = tool === "web_fetch" || (!isRaw(answered) && hasUntrusted(whole));
    if (!kept.has(whole)) kept.set(whole, keep(isPage ? unfolded(whole) : whole));
    return kept.get(whole) as Kept;
  }
  const cutting = { ...shared, ...rule, args, keep: keepOnce };
  const size = Buffer.byteLength(text);
  const estimate = Math.min(rule.bytes, size, Math.floor((rule.chars * size) / Math.max(1, text.length)));
  const toBytes = (bytes: number): string => rule.shape(text, { ...cutting, bytes, slack: NO_SLACK });
  const output =
    text.length <= rule.chars + rule.slack.bytes
      ? rule.shape(text, { ...cutting, bytes: Math.min(rule.bytes, 2 * size) })
      : shrinkTo(rule.chars + NOTICE_BYTES, estimate, toBytes, ({ length }) => length);
  return Buffer.byteLength(output) < size ? output : text;
}

export function createCuts(settings: CapSettings, keeper: Keeper): CutResult {
  const remembered = new LRUCache<string, { output: string; files: string[] }>({ maxSize: REMEMBERED_CHARS });
  return (answered, rule, hasCursor) => {
    const { tool, args, result } = answered;
    if (isUncut(result.text, rule)) return result.text;
    const facts = JSON.stringify([result.id, tool, args, rule.bytes, rule.chars, rule.slack.bytes, hasCursor]);
    const key = createHash("sha1").update(facts).update(result.text).digest("base64");
    const known = remembered.get(key);
    if (known?.files.every(keeper.isKept)) return known.output;

    const files: string[] = [];
    const output = cutResult(answered, rule, { settings, hasCursor }, (whole) => {
      const kept = keeper.keep(tool, whole);
      if (kept.file) files.push(kept.file);
      return kept;
    });
    // What was sent once stays, also where its log could not be written again.
    if (known) return known.output;
    remembered.set(key, { output, files }, { size: key.length + output.length });
    return output;
  };
}
