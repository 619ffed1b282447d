import { createLoopDetector } from "../../src/detect/detector.ts";
import { leashFor } from "../../src/detect/leash.ts";
import type { Preset } from "../../src/detect/presets.ts";
import type { LabelledText } from "./corpus.ts";

/** A loop that still runs this many characters past its onset is missed. */
const HORIZON_CHARS = 16_000;
/** About a token. */
const DELTA = /.{1,4}/gsu;

const quantile = (sorted: number[], share: number): number | null =>
  sorted[Math.floor(share * (sorted.length - 1))] ?? null;

function judge({ text, label, onset, channel, prompt }: LabelledText, preset: Preset) {
  const deltas = (label === "loop" ? text.slice(0, onset + HORIZON_CHARS) : text).match(DELTA) ?? [];
  const leash = leashFor(prompt);
  const start = performance.now();
  const detector = createLoopDetector({ channel, preset, leash });
  let chars = 0;
  let signal: string | undefined;
  for (const delta of deltas) {
    chars += delta.length;
    signal = detector.push(delta)?.signal;
    if (signal) break;
  }
  return { signal, chars, ms: performance.now() - start };
}

/** Delays are in characters past the onset, and cover caught loops only. */
export function score(texts: LabelledText[], preset: Preset) {
  const results = texts.map((text) => ({ ...text, ...judge(text, preset) }));
  const loops = results.filter(({ label }) => label === "loop");
  const delays = loops.flatMap(({ signal, chars, onset }) => (signal ? [chars - onset] : [])).sort((a, b) => a - b);
  const missed = loops.filter(({ signal }) => !signal);
  const falseCuts = results.filter(({ label, signal }) => label === "healthy" && signal);
  const total = (key: "ms" | "chars"): number => results.reduce((sum, result) => sum + result[key], 0);
  return {
    figures: {
      loops: loops.length,
      caught: delays.length,
      percent: loops.length > 0 ? Number(((100 * delays.length) / loops.length).toFixed(1)) : null,
      healthy: results.length - loops.length,
      falseCuts: falseCuts.length,
      medianDelay: quantile(delays, 0.5),
      p90Delay: quantile(delays, 0.9),
      nsPerChar: Math.round((total("ms") * 1e6) / Math.max(1, total("chars"))),
    },
    mistakes: [
      ...missed.map(({ id, kind }) => `missed ${id}${kind ? ` (${kind})` : ""}`),
      ...falseCuts.map(({ id, signal, chars }) => `wrongly cut ${id} at ${chars}, by ${signal}`),
    ],
  };
}
