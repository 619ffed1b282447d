import { createLoopDetector } from "../../src/detect/detector.ts";

/** Streams `text` in small deltas, and returns the verdict with how much had come by then. */
export function cutOf(text, options = {}) {
  const detector = createLoopDetector(options);
  for (let at = 0; at < text.length; at += 4) {
    const verdict = detector.push(text.slice(at, at + 4));
    if (verdict) return { ...verdict, at: Math.min(at + 4, text.length) };
  }
  return undefined;
}
