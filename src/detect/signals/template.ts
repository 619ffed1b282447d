import { Budget, HEALTHY_SIGHTINGS, NEW_WORD_CHARS } from "../budget.ts";
import { paces } from "../layout.ts";
import type { Recall } from "../recall.ts";
import type { Word } from "../words.ts";

/** The fastest pace near news in reasoning, which tries candidate after candidate in the same words. */
const REASONING_NEWS_PACE = 0.5;
/** More than one item of a list, a verse or a row, however its lines are broken, and less than a second draft. */
const LONG_FRAME_CHARS = { least: 200, most: 3000 };
/** Healthy text writes a long frame again to say something new in it. Without that, prose gets `stale`'s leash. */
const IDLE_FACTOR = 6;
/** Healthy text that fills in a template breaks its lines, and tables and data files do nothing else. */
export const TEMPLATE_PACES = paces({
  prose: 1,
  runOn: 3,
  line: 0.5,
  shortLine: 0.75,
  notation: 0.5,
  figures: 0.5,
  table: 0.25,
  record: 0.5,
  code: 0.1,
  data: 0.1,
});

/** No new wording for a long time, only other numbers or another order: counters and shuffled sentences. */
export class Template {
  /** Long, because a counting song or a worked schedule reads just the same until it ends. */
  readonly budget = new Budget("template", 6000);
  private readonly newsPace: number;

  constructor(isReasoning: boolean) {
    this.newsPace = isReasoning ? REASONING_NEWS_PACE : Number.POSITIVE_INFINITY;
  }

  take({ size, layout, end }: Word, { wordingSightings, wordingDistance, isNewWord, newsUntil }: Recall): void {
    if (wordingSightings > HEALTHY_SIGHTINGS) {
      const pace = TEMPLATE_PACES[layout] as number;
      const isLong = wordingDistance > LONG_FRAME_CHARS.least && wordingDistance < LONG_FRAME_CHARS.most;
      if (end < newsUntil) this.budget.level += size * Math.min(pace, this.newsPace);
      else this.budget.level += size * pace * (isLong ? IDLE_FACTOR : 1);
    } else if (wordingSightings > 1) this.budget.drain(size);
    else this.budget.renew(isNewWord ? NEW_WORD_CHARS : size, end);
  }
}
