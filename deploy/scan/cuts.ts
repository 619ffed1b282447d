import { createLoopDetector } from "../../src/detect/detector.ts";
import { PRESETS, type Preset } from "../../src/detect/presets.ts";
import type { Channel, Verdict } from "../../src/detect/verdict.ts";

export interface Hit extends Verdict {
  /** How many characters had come when the preset cut. */
  at: number;
}

/** One channel of one reply. */
export interface Subject {
  channel: Channel;
  leash: number;
  pieces: AsyncIterable<string> | Iterable<string>;
  /** It ends where the guard cut it, so what a slower preset would have done is unknown. */
  isSavedCut?: boolean;
  /** Where it is in a transcript. */
  place?: { line?: number; session?: string; seq?: number; time?: string; model?: string; tool?: string };
}

export interface Hits {
  chars: number;
  cuts: Record<Preset, Hit | null>;
}

/** A few tokens, as a provider would send them. */
const DELTA_CHARS = 16;

/** Streams a subject through every preset. */
export async function findCuts({ channel, leash, pieces }: Subject, onJudged: (chars: number) => void): Promise<Hits> {
  const runs = PRESETS.map((preset) => ({
    preset,
    detector: createLoopDetector({ channel, preset, leash }),
    cut: null as Hit | null,
  }));
  let chars = 0;
  function feed(text: string): void {
    for (const run of runs) {
      for (let start = 0; start < text.length && !run.cut; start += DELTA_CHARS) {
        const delta = text.slice(start, start + DELTA_CHARS);
        const verdict = run.detector.push(delta);
        if (verdict) run.cut = { at: chars + start + delta.length, ...verdict };
      }
    }
    chars += text.length;
    onJudged(text.length);
  }
  // The rest waits for the next piece, so that a pipe gives the same result as a file.
  let rest = "";
  for await (const piece of pieces) {
    const text = rest + piece;
    const whole = text.length - (text.length % DELTA_CHARS);
    feed(text.slice(0, whole));
    rest = text.slice(whole);
  }
  feed(rest);
  return { chars, cuts: Object.fromEntries(runs.map(({ preset, cut }) => [preset, cut])) as Hits["cuts"] };
}
