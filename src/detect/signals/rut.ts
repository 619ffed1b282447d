import { Budget, HEALTHY_SIGHTINGS } from "../budget.ts";
import { paces } from "../layout.ts";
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
  code: 0,
  fencedProse: 0.5,
  data: 0,
});

/**
 * One frame of words with ever new words in its gaps: "Maybe it means X, but without more I can't tell." The other
 * signals take a new word for progress, so this one, which doesn't, is what ends such a loop.
 */
export class Rut extends Budget {
  readonly name = "rut";
  /** A report that says the same paragraph of each name reads just so, and this lets some sixty of them through. */
  readonly leash = 8000;

  take({ size, layout, end }: Word, { wordingSightings }: Recall): void {
    if (wordingSightings > HEALTHY_SIGHTINGS) this.level += size * (PACES[layout] as number);
    else this.renew(size, end);
  }
}
