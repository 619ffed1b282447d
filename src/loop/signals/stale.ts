import { Budget } from "../budget.ts";
import { paces } from "../layout.ts";
import type { Word } from "../words.ts";

/** Draft, revision and final answer are three sightings. */
const HEALTHY_SIGHTINGS = 3;
/** Short lines and code draw on a small stock of phrases, as do the moves of a puzzle. */
const PACES = paces({
  prose: 1,
  runOn: 1,
  line: 0.5,
  shortLine: 0.125,
  figures: 0,
  table: 0.25,
  code: 0.125,
  fencedProse: 0.5,
  data: 0,
});

/** Text made mostly of passages that came three times before, at any range: long cycles and drifting repeats. */
export class Stale extends Budget {
  readonly signal = "stale";
  readonly leash = 1000;

  take({ size, layout, end }: Word, sighting: number): void {
    if (sighting > HEALTHY_SIGHTINGS) this.fill(size * (PACES[layout] as number));
    else this.drain(size, sighting <= 1 ? end : undefined);
  }
}
