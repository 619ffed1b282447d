import { createLoopDetector } from "../../src/detect/detector.ts";
import { PRESETS, type Preset } from "../../src/detect/presets.ts";
import type { Channel, Verdict } from "../../src/detect/verdict.ts";

export interface PresetCut extends Verdict {
  /** How many characters had come when the preset cut. */
  at: number;
}

/** One text to scan: the reasoning, the answer or a tool call of one reply. */
export interface ScanInput {
  channel: Channel;
  leash: number;
  pieces: AsyncIterable<string> | Iterable<string>;
  /** Set for a reply that the guard cut and saved. It ends at the cut, so a more careful preset's verdict is unknown. */
  isSavedCut?: boolean;
  /** Where it is in a transcript. */
  place?: { line?: number; session?: string; seq?: number; time?: string; model?: string; tool?: string };
}

export interface PresetCuts {
  chars: number;
  cuts: Record<Preset, PresetCut | null>;
}

/** A few tokens, as a provider would send them. */
const DELTA_CHARS = 16;

/** Streams an input through every preset. */
export async function findCuts(
  { channel, leash, pieces }: ScanInput,
  onProgress: (chars: number) => void,
): Promise<PresetCuts> {
  const runs = PRESETS.map((preset) => ({
    preset,
    detector: createLoopDetector({ channel, preset, leash }),
    cut: null as PresetCut | null,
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
    onProgress(text.length);
  }
  // Text short of a whole delta waits for the next piece, so that a pipe gives the same result as a file.
  let rest = "";
  for await (const piece of pieces) {
    const text = rest + piece;
    const whole = text.length - (text.length % DELTA_CHARS);
    feed(text.slice(0, whole));
    rest = text.slice(whole);
  }
  feed(rest);
  return { chars, cuts: Object.fromEntries(runs.map(({ preset, cut }) => [preset, cut])) as PresetCuts["cuts"] };
}
