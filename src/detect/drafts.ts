import type { Word } from "./words.ts";

/** A passage vouches for its draft over this many times its own length, so a stray edit doesn't start a new one. */
const VOUCHES = 8;
/** And all of them together, over this many characters at most. */
const REACH_CHARS = 1000;

const extended = (until: number, { end, size }: Word): number =>
  Math.min(Math.max(until, end) + size * VOUCHES, end + REACH_CHARS);

/**
 * Tells whether the text is on its first, second or third writing, from the rarest passages of late. A reply that is
 * drafted, revised and then given holds each of its own repeats three times over; dividing by the draft undoes that.
 */
export class Drafts {
  private firstUntil = 0;
  private secondUntil = 0;
  private thirdUntil = 0;

  /** Takes a word and its passage's sighting. A fourth writing is no draft, so it returns 1 again. */
  at(word: Word, sighting: number): number {
    if (sighting === 1) this.firstUntil = extended(this.firstUntil, word);
    else if (sighting === 2) this.secondUntil = extended(this.secondUntil, word);
    else if (sighting === 3) this.thirdUntil = extended(this.thirdUntil, word);
    if (word.end < this.firstUntil) return 1;
    if (word.end < this.secondUntil) return 2;
    return word.end < this.thirdUntil ? 3 : 1;
  }
}
