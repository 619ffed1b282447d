/**
 * What is looked for in the text before each block. Prose seldom repeats 20 characters. Numbers and white space differ
 * from copy to copy, so a block with nothing else counts as a repeat.
 */
const PROBE = /[^\d\s]\D{19}/;
/** Blocks that repeat, less those that don't, before the signals take over. The quickest of them needs six. */
const SUSPICIOUS_BLOCKS = 3;
/** From here on the signals read everything, so that the text held for them stays small. */
const MOST_CHARS = 8192;

/**
 * Most replies are short and repeat nothing. A string search can tell so for a fraction of what the signals cost,
 * so they start only once the prefilter asks for them, and then read the text from its beginning.
 */
export class Prefilter {
  /** How much of the text has been looked at. */
  chars = 0;
  private suspicion = 0;

  /** Looks at the block of `text` that ends at `end`, and says whether the signals are needed. */
  flags(text: string, end: number): boolean {
    const probe = PROBE.exec(text.slice(this.chars, end));
    const repeats = !probe || text.indexOf(probe[0]) < this.chars + probe.index;
    this.chars = end;
    this.suspicion = Math.max(0, this.suspicion + (repeats ? 1 : -1));
    return this.suspicion >= SUSPICIOUS_BLOCKS || this.chars >= MOST_CHARS;
  }
}
