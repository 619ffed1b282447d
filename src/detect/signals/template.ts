import { Budget, HEALTHY_SIGHTINGS, NEW_WORD_CHARS } from "../budget.ts";
import { paces } from "../layout.ts";
import type { Recall } from "../recall.ts";
import type { Word } from "../words.ts";

/** A number within this many characters may be what the sentence has to say. */
const NUMBER_REACH_CHARS = 256;
/** The fastest pace near numbers in reasoning, which tries candidate after candidate in the same words. */
const REASONING_NUMBERS_PACE = 0.5;
/** Healthy text that fills in a template breaks its lines, and tables and data files do nothing else. */
export const TEMPLATE_PACES = paces({
  prose: 1,
  runOn: 3,
  line: 0.5,
  shortLine: 0.75,
  notation: 0.5,
  figures: 0.5,
  table: 0.25,
  code: 0.1,
  fencedProse: 1,
  data: 0.1,
});

/** No new wording for a long time, only other numbers or another order: counters and shuffled sentences. */
export class Template extends Budget {
  readonly name = "template";
  /** Long, because a counting song or a worked schedule reads just the same until it ends. */
  readonly leash = 6000;
  private readonly numbersPace: number;

  constructor(isReasoning: boolean) {
    super();
    this.numbersPace = isReasoning ? REASONING_NUMBERS_PACE : Number.POSITIVE_INFINITY;
  }

  take({ size, layout, end, lastNumber }: Word, { wordingSightings, isNewWord }: Recall): void {
    if (wordingSightings > HEALTHY_SIGHTINGS) {
      const pace = TEMPLATE_PACES[layout] as number;
      this.level += size * (end - lastNumber < NUMBER_REACH_CHARS ? Math.min(pace, this.numbersPace) : pace);
    } else if (wordingSightings > 1) this.drain(size);
    else this.renew(isNewWord ? NEW_WORD_CHARS : size, end);
  }
}
