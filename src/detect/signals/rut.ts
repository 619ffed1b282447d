import { Budget, HEALTHY_SIGHTINGS } from "../budget.ts";
import { type Layout, paces, RECORD, SHORT_LINE } from "../layout.ts";
import type { Recall } from "../recall.ts";
import type { Word } from "../words.ts";

/** Tables, code and data fill one frame with new names at any length, and lists do for a long while. */
const PACES = paces({
  prose: 1,
  runOn: 1,
  line: 0.5,
  shortLine: 0.25,
  notation: 0.25,
  figures: 0,
  table: 0,
  record: 0,
  code: 0,
  data: 0,
});
/** Short sentences count as prose does while new words come at least this often. Without any, they are a song or a log. */
const FRAME_CHARS = 256;
/** Gentle, because what fills the gaps may be as long as the frame. */
const GAP_DRAIN = 0.5;

/**
 * One frame of words with ever new words in its gaps: "Maybe it means X, but without more I can't tell." The other
 * signals take a new word for progress, so this one, which doesn't, is what ends such a loop.
 */
export class Rut {
  /** A report that says the same paragraph of each name reads just so, and this lets some sixty of them through. */
  readonly budget = new Budget("rut", 8000);
  private frameUntil = 0;

  take({ size, layout, end }: Word, { wordingSightings, isNewWord }: Recall, lines: Layout): void {
    const isShort = layout === SHORT_LINE || layout === RECORD;
    if (isNewWord) this.frameUntil = end + FRAME_CHARS;
    if (wordingSightings <= HEALTHY_SIGHTINGS) this.budget.renew(size * GAP_DRAIN, end);
    else if (isShort && end < this.frameUntil && lines.isSpeech(end)) this.budget.level += size;
    else this.budget.level += size * (PACES[layout] as number);
  }
}
