import { NEW_NUMBER_CHARS, NEW_WORD_CHARS } from "./budget.ts";
import { Drafts } from "./drafts.ts";
import { Sightings } from "./sightings.ts";
import type { Word } from "./words.ts";

/** 64 KB, which remembers about 90,000 characters of prose, and 32 KB. */
const PASSAGE_BITS = 14;
const WORDING_BITS = 13;
/** The distance of a passage that never came before. An integer, to keep the field unboxed. */
const NEVER = 1e9;

/** What is remembered of the text that the latest word ends. Sightings are counted per draft, so 1 or less is new. */
export class Recall {
  passageSightings = 0;
  wordingSightings = 0;
  /** Characters since this passage last came, a wide letter counting twice. */
  distance = 0;
  /** The same for its wording, where that came before. */
  wordingDistance = 0;
  /** The word itself is new, as a name or a term is. Loops recombine what they have, and rarely bring one. */
  isNewWord = false;
  /** How far the latest new words and numbers make up for what is repeated after them. */
  newsUntil = 0;
  /** Where the latest passage that never came before ended. */
  lastNewPassage = 0;
  private readonly passages = new Sightings(PASSAGE_BITS);
  private readonly wordings = new Sightings(WORDING_BITS);
  private readonly drafts = new Drafts();
  private position = 0;

  take(word: Word): void {
    const { passages, wordings } = this;
    this.position += word.size;
    const seen = passages.add(word.passage, this.position);
    const draft = this.drafts.at(word, seen);
    const worded = wordings.add(word.wording, this.position);
    this.wordingDistance = wordings.distance;
    this.passageSightings = seen / draft;
    this.wordingSightings = worded / draft;
    if (seen === 1) this.lastNewPassage = word.end;
    this.distance = seen > 1 ? passages.distance : NEVER;
    // Only new wording can hold a new word, so the two share a table. A single letter counts, as a number does.
    this.isNewWord = word.letters > 1 && worded <= draft && wordings.add(word.spelling) <= draft;
    if (this.isNewWord) this.newsUntil = word.end + NEW_WORD_CHARS;
    else if (word.figure !== 0 && seen <= draft && this.isNewInFrame(word.figure)) {
      this.newsUntil = Math.max(this.newsUntil, word.end + NEW_NUMBER_CHARS);
    }
  }

  /** A counter is said several times in each copy of its frame, and only the first of them tells anything. */
  private isNewInFrame(figure: number): boolean {
    return this.wordings.add(figure, this.position) === 1 || this.wordings.distance > this.wordingDistance;
  }
}
