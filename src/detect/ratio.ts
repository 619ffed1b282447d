import { deflateSync } from "node:zlib";
import { wholeCharacters } from "./characters.ts";
import type { LoopDetector, Verdict } from "./verdict.ts";

export const RATIO_RULE = {
  startBytes: 4000,
  everyBytes: 1024,
  cutAbove: 10,
  floodAbove: 6,
  floodShare: 0.5,
  windowChars: 8192,
  keepChars: 4096,
};
export type RatioRule = typeof RATIO_RULE;

const SAMPLE_CHARS = 80;

export const deflateRatio = (text: string): number => Buffer.byteLength(text) / deflateSync(text).length;

function commonestCount(text: string): number {
  const counts = new Map<string, number>();
  let most = 0;
  for (const character of text) {
    const count = (counts.get(character) ?? 0) + 1;
    counts.set(character, count);
    most = Math.max(most, count);
  }
  return most;
}

/** The plain rule: text that deflates too well is a loop. It knows only that the loop fills its window. */
export function createRatioDetector(rule: RatioRule): LoopDetector {
  let window = "";
  let chars = 0;
  let bytes = 0;
  let unchecked = 0;
  let verdict: Verdict | undefined;
  return {
    push(text) {
      if (verdict) return verdict;
      const size = Buffer.byteLength(text);
      window += text;
      chars += text.length;
      bytes += size;
      unchecked += size;
      if (window.length > rule.windowChars) window = window.slice(-rule.keepChars);
      if (unchecked < rule.everyBytes) return undefined;
      unchecked = 0;
      if (bytes < rule.startBytes) return undefined;
      const ratio = deflateRatio(window);
      const isFlood = ratio > rule.floodAbove && commonestCount(window) > window.length * rule.floodShare;
      if (ratio > rule.cutAbove || isFlood) {
        const unit = wholeCharacters(window.slice(-SAMPLE_CHARS));
        verdict = { signal: "ratio", onset: chars - window.length, unit, ratio };
      }
      return verdict;
    },
  };
}
