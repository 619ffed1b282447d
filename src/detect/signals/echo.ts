import { Budget } from "../budget.ts";
import { paces } from "../layout.ts";
import type { Recall } from "../recall.ts";
import type { Word } from "../words.ts";

/** An echo comes back within this many characters. What comes from further back may be a second draft. */
const REACH_CHARS = 1000;
/** The most that one copy adds, so that a short reply that is written three times stays within the leash. */
const COPY_CHARS = 300;
/** Steep, because lists and code that share most of each line differ from a loop only by the little that is new. */
const NEW_TEXT_DRAIN = 8;
/** Choruses and code do repeat a few times in a row, and grids of figures at any length. */
const PACES = paces({
  prose: 1,
  runOn: 1,
  line: 1,
  shortLine: 0.6,
  notation: 1,
  figures: 0,
  table: 0.5,
  record: 0.25,
  code: 0.25,
  data: 0,
});

/** The same passages again and again at short range, whatever their list numbers. The quickest signal. */
export class Echo {
  /** Three copies of a paragraph pass, and four don't. */
  readonly budget = new Budget("echo", 660);

  take({ size, layout, end }: Word, { distance }: Recall): void {
    if (distance > REACH_CHARS) this.budget.renew(size * NEW_TEXT_DRAIN, end);
    else this.budget.level += size * (PACES[layout] as number) * (distance > COPY_CHARS ? COPY_CHARS / distance : 1);
  }
}
