import { Budget } from "../budget.ts";
import { paces } from "../layout.ts";
import { Sightings } from "../sightings.ts";
import type { Word } from "../words.ts";

const HEALTHY_SIGHTINGS = 3;
const NEW_WORDING_DRAIN = 2;
/** A number within this many characters may be what the sentence has to say. */
const NUMBER_REACH_CHARS = 256;
/** Healthy text that fills in a template breaks its lines, and tables and data files do nothing else. */
const PACES = paces({
  prose: 1,
  runOn: 2,
  line: 0.5,
  shortLine: 0.5,
  figures: 0.5,
  table: 0.25,
  code: 0.125,
  fencedProse: 1,
  data: 0.125,
});

/** No new wording for a long time, only other numbers or another order: counters and shuffled sentences. */
export class Template extends Budget {
  readonly signal = "template";
  readonly leash = 6000;
  private readonly wordings = new Sightings(13);
  private readonly numberPace: number;

  /** Reasoning tries candidate after candidate, so there changing numbers count at half the pace. */
  constructor(isReasoning: boolean) {
    super();
    this.numberPace = isReasoning ? 0.5 : 1;
  }

  take({ size, layout, end, wording, lastNumber }: Word, draft: number): void {
    this.wordings.add(wording, end);
    const { count } = this.wordings;
    if (count <= draft) this.drain(size * NEW_WORDING_DRAIN, end);
    else if (count <= draft * HEALTHY_SIGHTINGS) this.drain(size);
    else this.fill(size * (PACES[layout] as number) * (end - lastNumber < NUMBER_REACH_CHARS ? this.numberPace : 1));
  }
}
