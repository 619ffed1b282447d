import { Budget } from "../budget.ts";
import type { Layout } from "../layout.ts";
import type { Word } from "../words.ts";

/** About this many words are remembered. Every language brings its commonest back within them. */
const RECENT_WORDS = 64;
/** A mark, a number or a word that comes back makes up for this many characters. */
const GRAMMAR_CHARS = 32;
/** In scripts without spaces, most of the text is pieces that follow no space. They drain this many times their size. */
const UNSPACED_DRAIN = 2;

/** Word after word with no grammar: no punctuation, no line break, and no "the" or "and" that comes back. */
export class Salad {
  /** In characters: some 500 words, which is more than a line of keywords or stop words holds. */
  readonly budget = new Budget("salad", 4000);
  private readonly recent = new Int32Array(RECENT_WORDS);

  take({ size, letters, spelling, end }: Word, { lineStart }: Layout): void {
    const slot = spelling & (RECENT_WORDS - 1);
    const comesBack = this.recent[slot] === spelling;
    this.recent[slot] = spelling;
    if (lineStart >= end - size) this.budget.renew(this.budget.level, lineStart);
    else if (size === letters) this.budget.renew(size * UNSPACED_DRAIN, end);
    else if (comesBack || letters === 0 || size > letters + 1) this.budget.renew(GRAMMAR_CHARS, end);
    else this.budget.level += size;
  }
}
