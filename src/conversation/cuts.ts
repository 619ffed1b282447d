// Cuts one result by its rule. Every request brings all the earlier results again, so cuts are remembered.

import { LRUCache } from "lru-cache";
import type { Answered } from "../openclaw/calls.ts";
import type { Rule } from "../openclaw/results/rules.ts";
import { fits, shrinkTo } from "../openclaw/results/shape.ts";
import type { CapSettings } from "../settings/caps.ts";
import { type Kept, NOTICE_BYTES } from "../truncate/notice.ts";

/** Results and their cuts, in characters: the floods of some fifty long conversations. Past it, a cut is made again. */
const REMEMBERED_CHARS = 32_000_000;

export interface Keeper {
  keep(tool: string, whole: string): Kept;
  /** A log that has gone is written again, for as long as a request points to it. */
  isKept(file: string): boolean;
}

export type CutResult = (answered: Answered, rule: Rule, hasCursor: boolean) => string;

function cut(
  { args, result: { text } }: Answered,
  rule: Rule,
  shared: { settings: CapSettings; hasCursor: boolean },
  keep: (whole: string) => Kept,
): string {
  const cutting = { ...shared, args, lines: rule.lines, keep };
  const toBytes = (bytes: number): string => rule.shape(text, { ...cutting, bytes });
  const size = Buffer.byteLength(text);
  const estimate = Math.min(rule.bytes, size, Math.floor((rule.chars * size) / Math.max(1, text.length)));
  const output =
    text.length <= rule.chars
      ? toBytes(Math.min(rule.bytes, 2 * size))
      : shrinkTo(rule.chars + NOTICE_BYTES, estimate, toBytes, ({ length }) => length);
  return Buffer.byteLength(output) < size ? output : text;
}

export function createCuts(settings: CapSettings, keeper: Keeper): CutResult {
  const remembered = new LRUCache<string, { text: string; output: string; files: string[] }>({
    maxSize: REMEMBERED_CHARS,
  });
  return (answered, rule, hasCursor) => {
    const { tool, args, result } = answered;
    const { text } = result;
    if (!rule.mayCutAnySize && text.length <= rule.chars && fits(text, rule)) return text;
    const ofText = [result.id, text.length, text.slice(-64)];
    const key = JSON.stringify([ofText, tool, args, rule.bytes, rule.chars, hasCursor]);
    const known = remembered.get(key);
    if (known?.text === text && known.files.every(keeper.isKept)) return known.output;

    const kept = new Map<string, Kept>();
    const output = cut(answered, rule, { settings, hasCursor }, (whole) => {
      if (!kept.has(whole)) kept.set(whole, keeper.keep(tool, whole));
      return kept.get(whole) as Kept;
    });
    const files = [...kept.values()].flatMap(({ file }) => file ?? []);
    remembered.set(key, { text, output, files }, { size: key.length + text.length + output.length });
    return output;
  };
}
