import { weightOf, wholeCharacters } from "../characters.ts";
import type { Signal } from "../verdict.ts";

/** Longer than a rule, a padded cell or a number with a thousand zeros. */
const FLOOD_CHARS = 1100;
/** Identical lines are asked for by the hundred, and fill blank forms and grids. */
const LINE_COPIES = 128;
const MOST_LINES_CHARS = 4000;
/** A longer unit is a block of code or data, which a page of placeholders or a tiled map holds a few times over. */
export const SHORT_UNIT_CHARS = 256;
const BLOCKS_CHARS = 6000;
/** About a third of that leash, so that three drafts stay well within it. Longer cycles are left to `stale`. */
export const LONGEST_UNIT_CHARS = 2048;
/** Units up to these lengths are this signal's alone, since the others would cut them before its leash ends. */
const OWN_WORD_CHARS = 16;
const OWN_LINE_CHARS = 48;

/** One unit, repeated exactly. */
export class Cycle implements Signal {
  readonly name = "cycle";
  /** The unit's length, or 0 while the text doesn't cycle. */
  period = 0;
  /** Characters from the second copy on. */
  level = 0;
  onset = 0;
  leash = FLOOD_CHARS;
  private hasLines = false;
  private weight = 0;

  /** Takes the block that starts at `offset`, and the text before it, whose length is that of the longest unit. */
  take(before: string, block: string, offset: number): void {
    const text = before + block;
    if (this.period > 0 && text.startsWith(block, before.length - this.period)) {
      this.level += block.length;
      return;
    }
    const earlier = before === "" ? -1 : text.lastIndexOf(block, before.length - 1);
    this.period = earlier < 0 ? 0 : before.length - earlier;
    this.level = 0;
    if (this.period === 0) return;

    let start = before.length;
    while (start > this.period && text[start - 1] === text[start - 1 - this.period]) start--;
    this.level = text.length - start;
    this.onset = Math.max(0, offset - (before.length - start));
    this.hasLines = text.includes("\n", earlier);
    this.weight = weightOf(text.slice(earlier, before.length));
    this.leash = this.leashOfUnit();
  }

  private leashOfUnit(): number {
    if (this.period > SHORT_UNIT_CHARS) return BLOCKS_CHARS;
    const forLines = this.hasLines ? Math.min(this.period * LINE_COPIES, MOST_LINES_CHARS) : 0;
    return Math.max(FLOOD_CHARS, forLines);
  }

  /** The unit as its first copy began, given text that ends with the latest block. */
  unitOf(text: string): string | undefined {
    if (this.period === 0) return undefined;
    const end = text.length - (this.level % this.period);
    return wholeCharacters(text.slice(Math.max(0, end - this.period), end));
  }

  /** Whether the other signals should leave the present block alone. */
  owns(leash: number): boolean {
    return (
      this.period > 0 && (this.hasLines ? this.weight <= OWN_LINE_CHARS * leash : this.period <= OWN_WORD_CHARS * leash)
    );
  }
}
