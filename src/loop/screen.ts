/** The end of each block is looked for in the text before it. Prose seldom repeats this many characters. */
const PROBE_CHARS = 20;
/** Blocks that repeat, less those that don't, before the signals take over. The quickest of them needs six. */
const SUSPICIOUS_BLOCKS = 3;
/** From here on the signals read everything, so that the text held for them stays small. */
const MOST_CHARS = 4096;

/**
 * Most replies are short and repeat nothing. A string search can tell so for a fraction of what the signals cost,
 * so they start only once the screen asks for them, and then read the text from its beginning.
 */
export class Screen {
  /** How much of the text has been looked at. */
  chars = 0;
  private seen = "";
  private suspicion = 0;

  /** Takes the next block, and says whether the signals are needed. */
  flags(block: string): boolean {
    this.chars += block.length;
    const plain = block.replace(/\d+|\s\s+/g, " ");
    this.seen += plain;
    const probeAt = this.seen.length - PROBE_CHARS;
    const repeats = plain.length < PROBE_CHARS || this.seen.indexOf(this.seen.slice(probeAt)) < probeAt;
    this.suspicion = Math.max(0, this.suspicion + (repeats ? 1 : -1));
    return this.suspicion >= SUSPICIOUS_BLOCKS || this.chars >= MOST_CHARS;
  }
}
