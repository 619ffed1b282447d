// How a stretch of text is laid out. Healthy text repeats more in some layouts, so each signal has a pace for each.
const LAYOUTS = [
  "prose", // paragraphs
  "runOn", // a paragraph that doesn't end
  "line", // prose in single lines: a list, a log
  "shortLine", // verse, moves, short items
  "notation", // formulas, paths, JSON
  "figures", // numbers, drawings, blank forms
  "table",
  "record", // short lines that often follow themselves
  "code", // in a fence or a file
  "data", // no letters, in a fence, a file or a table
] as const;
export const [PROSE, RUN_ON, LINE, SHORT_LINE, NOTATION, FIGURES, TABLE, RECORD, CODE, DATA] = [
  0, 1, 2, 3, 4, 5, 6, 7, 8, 9,
];

/** How fast repeats count in each layout, indexed by what `Layout.of` returns. */
export const paces = (byName: Record<(typeof LAYOUTS)[number], number>): Float64Array =>
  Float64Array.from(LAYOUTS, (name) => byName[name]);

// Where a line stops being verse, a list's item, a long line of code, and a paragraph.
const SHORT_LINE_CHARS = 48;
const LINE_CHARS = 128;
const PARAGRAPH_CHARS = 256;
const RUN_ON_CHARS = 1000;
/** This many words that follow only a space are prose, and so is a line's worth of text after them. */
const PROSE_WORDS = 2;
/** This many, outside a comment, are a sentence even in a fence. */
const SENTENCE_WORDS = 4;
/** A short line that comes back within this many characters follows itself. */
const NEXT_LINE_CHARS = 56;
/** Past this many characters without a letter, the text is numbers or a drawing. */
const LETTERLESS_CHARS = 16;
/** "## Step 12" numbers a heading. After more letters than this, a number is part of what the heading says. */
const LABEL_LETTERS = 10;
/** Fewer letters than this come before a log's time: "Mar 2", "[INFO]". */
const STAMP_LETTERS = 7;
/** This many underscores are a blank to fill in, and a line's worth of text after them is a form. */
const BLANK_UNDERSCORES = 5;

const [BACKTICK, HASH, STAR, BAR, UNDERSCORE, COLON] = [..."`#*|_:"].map((mark) => mark.charCodeAt(0));
const LIST_MARKS = [...".)、．）"].map((mark) => mark.charCodeAt(0));

/** Follows lines, fences and tables, as far as Markdown shows them at the start of a line. */
export class Layout {
  isFenced: boolean;
  /** How many symbols the text has had. */
  symbols = 0;
  /** Where the latest line break stands. */
  lineStart = 0;
  private readonly isFile: boolean;
  private lastLineChars = 0;
  private lineLetters = 0;
  private lineSymbols = 0;
  private lineTicks = 0;
  private isHeading = false;
  private isTable = false;
  private plainWords = 0;
  private proseUntil = 0;
  private letterless = 0;
  private underscores = 0;
  private formUntil = 0;
  private isItem = false;
  private lineColons = 0;
  private logUntil = 0;
  private recordUntil = 0;
  private speechUntil = 0;
  private spacedWords = 0;
  private sentenceUntil = 0;
  private hasWords = false;
  private gapUntil = 0;

  /** A file counts as fenced from end to end. */
  constructor(isFile: boolean) {
    this.isFile = isFile;
    this.isFenced = isFile;
  }

  endLine(at: number, endsSentence: boolean): void {
    if (endsSentence && !this.isItem && !this.isFenced) this.speechUntil = at + LINE_CHARS;
    // Empty lines, with or without a carriage return, say nothing of the layout.
    if (at - this.lineStart > 2) this.lastLineChars = at - this.lineStart;
    if (!this.hasWords) this.gapUntil = at + PARAGRAPH_CHARS;
    this.hasWords = false;
    this.lineStart = at;
    this.lineLetters = 0;
    this.lineSymbols = 0;
    this.lineTicks = 0;
    this.isHeading = false;
    this.isTable = false;
    this.isItem = false;
    this.lineColons = 0;
  }

  symbol(code: number): void {
    this.symbols++;
    this.plainWords = -1;
    if (code === UNDERSCORE) this.underscores++;
    if (this.lineLetters > 0) return;
    this.isItem = true;
    const place = ++this.lineSymbols;
    if (place === 1 && code === BAR) this.isTable = true;
    if (place === 1 ? code === HASH : place === 2 && code === STAR) this.isHeading = true;
    if (code === BACKTICK && ++this.lineTicks === 3) this.isFenced = this.isFile || !this.isFenced;
  }

  /** A capital inside a word makes it an identifier, which is no prose. */
  innerCapital(): void {
    this.plainWords = -1;
  }

  /** Takes the character after a number. A time of day, such as 09:30:01, opens a line of a log. */
  endNumber(at: number, next: number): void {
    if (next === COLON && this.lineLetters < STAMP_LETTERS && ++this.lineColons === 2)
      this.logUntil = at + PARAGRAPH_CHARS;
  }

  /** A log repeats as freely outside a fence as in one. `distance` is that of the passage that ends at `at`. */
  withLogs(layout: number, at: number, distance: number): number {
    if (at < this.logUntil) return CODE;
    if (layout === SHORT_LINE && distance <= NEXT_LINE_CHARS && this.lineLetters > 0)
      this.recordUntil = at + LINE_CHARS;
    return at < this.recordUntil ? RECORD : layout;
  }

  /** Whether lines here are whole sentences, as someone would say them, and no items of a list. */
  isSpeech(at: number): boolean {
    return at < this.speechUntil;
  }

  /** Whether the number that ends before `next` only counts the items of a list, or headings. */
  numbersAnItem(next: number): boolean {
    if (this.isHeading) return this.lineLetters < LABEL_LETTERS;
    return this.lineLetters === 0 && this.lineSymbols === 0 && LIST_MARKS.includes(next);
  }

  /** Whether a number here stands alone in a table's first cell, where it only counts the rows. */
  numbersARow(): boolean {
    return this.isTable && this.lineLetters === 0 && this.lineSymbols === 1;
  }

  /** Takes the next word and says which layout it is in. */
  of(end: number, size: number, letters: number): number {
    this.hasWords = true;
    this.lineLetters += letters;
    this.letterless = letters > 0 ? 0 : this.letterless + size;
    this.plainWords = letters > 0 && size - letters <= 1 ? this.plainWords + 1 : 0;
    if (this.plainWords >= PROSE_WORDS) this.proseUntil = end + LINE_CHARS;
    this.spacedWords = this.plainWords > 0 && size > letters ? this.spacedWords + 1 : 0;
    if (this.spacedWords >= SENTENCE_WORDS && !this.isItem) this.sentenceUntil = end + PARAGRAPH_CHARS;
    if (this.underscores >= BLANK_UNDERSCORES) this.formUntil = end + LINE_CHARS;
    this.underscores = 0;

    const isProse = end < this.proseUntil;
    if (end - this.lineStart > RUN_ON_CHARS && !this.isFile) {
      if (isProse) return RUN_ON;
      // A grid has rows, so figures that never break their line get none of its allowance.
      if (!this.isFenced && !this.isTable) return NOTATION;
    }
    if (this.letterless > LETTERLESS_CHARS) return this.isFenced || this.isTable ? DATA : FIGURES;
    const lineChars = Math.max(this.lastLineChars, end - this.lineStart);
    if (this.isFenced) {
      // A log's lines may be sentences too, but it leaves no gaps between them.
      const hasParagraphs = !this.isFile && end < this.sentenceUntil && end < this.gapUntil;
      return hasParagraphs || (isProse && lineChars >= PARAGRAPH_CHARS) ? PROSE : CODE;
    }
    if (this.isTable) return TABLE;
    if (end < this.formUntil) return FIGURES;
    if (lineChars < SHORT_LINE_CHARS) return SHORT_LINE;
    if (!isProse) return NOTATION;
    return lineChars < LINE_CHARS ? LINE : PROSE;
  }
}
