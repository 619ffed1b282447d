import { Budget } from "../budget.ts";
import type { Layout } from "../layout.ts";

/** Of what isn't a space. Minified code and one-line JSON get this dense only in short stretches. */
const SYMBOL_SHARE = 0.75;
/** Symbols may have a space between each two. A block with fewer than this share isn't worth a closer look. */
const LEAST_SHARE = 0.25;

/** Symbols in any order, with hardly a letter or digit. A drawing is made of them too, but it has rows. */
export class Noise {
  /** In characters, which leaves room for a page of Morse code. */
  readonly budget = new Budget("noise", 6000);
  private symbols = 0;

  /** Takes the block that starts at `offset`, once `layout` has read it. */
  take(block: string, offset: number, { symbols, lineStart }: Layout): void {
    const count = symbols - this.symbols;
    this.symbols = symbols;
    const isNoise =
      lineStart < offset &&
      count > block.length * LEAST_SHARE &&
      count > block.replaceAll(" ", "").length * SYMBOL_SHARE;
    if (isNoise) this.budget.level += block.length;
    else this.budget.renew(block.length, offset + block.length);
  }
}
