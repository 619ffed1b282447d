import { Budget, HEALTHY_SIGHTINGS, NEW_NUMBER_CHARS, NEW_WORD_CHARS } from "../budget.ts";
import { paces } from "../layout.ts";
import type { Recall } from "../recall.ts";
import type { Word } from "../words.ts";

/** Gentle, because a drifting loop keeps joining old phrases in new ways. New words and numbers drain the rest. */
const FRESH_TEXT_DRAIN = 0.25;
/** Short lines, tables and code draw on a small stock of phrases, as do the moves of a puzzle. */
const PACES = paces({
  prose: 1,
  runOn: 1,
  line: 1,
  shortLine: 0.5,
  notation: 0.25,
  figures: 0,
  table: 0.25,
  record: 0.125,
  code: 0.125,
  data: 0.125,
});

/** Text made mostly of passages that came three times before, at any range: long cycles and drifting repeats. */
export class Stale {
  readonly budget = new Budget("stale", 1000);

  take({ size, layout, end, isNumber }: Word, { passageSightings, isNewWord }: Recall): void {
    // A second or third sighting counts for neither side.
    if (passageSightings > 1 && passageSightings <= HEALTHY_SIGHTINGS) return;
    if (passageSightings > 1) this.budget.level += size * (PACES[layout] as number);
    else if (isNewWord) this.budget.renew(NEW_WORD_CHARS, end);
    else this.budget.renew(size * FRESH_TEXT_DRAIN + (isNumber ? NEW_NUMBER_CHARS : 0), end);
  }
}
