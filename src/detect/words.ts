import { DIGIT, kindOf, LETTER, NEWLINE, SPACE, STOP, WIDE } from "./characters.ts";
import { Layout } from "./layout.ts";

/** One step of the text: a word or number, with the spaces and symbols before it. The object is reused. */
export interface Word {
  /** Where it ends. */
  end: number;
  /** Its characters, a wide letter counting twice. */
  size: number;
  /** How much of its size is letters. */
  letters: number;
  /** A hash of the last 32 characters, leaving out spaces and the numbers of lists and headings. */
  passage: number;
  /** A hash of the last 16 characters of this sentence, in which all numbers are alike. */
  wording: number;
  /** A hash of its letters, or of the last two wide ones. */
  spelling: number;
  /** Whether it is a number, and more than that of a list's item or a heading. */
  isNumber: boolean;
  /** A hash of such a number, unless it only counts a table's rows. Otherwise 0. */
  figure: number;
  layout: number;
}

export interface WordListener {
  take(word: Word): void;
}

/** A longer run with no word's end is cut where its content says, so that its copies are cut alike. */
const SHORTEST_PIECE = 12;
const LONGEST_PIECE = 32;
const LOWER_CASE = 0x20;
const UPPER_Z = 0x5a;
const ANY_NUMBER = 0x5bd1e995;

/** One of `.`, `!` and `?`. */
const isStop = (code: number): boolean => code === 0x2e || code === 0x21 || code === 0x3f;

function scatter(code: number): number {
  const product = Math.imul(code + 1, 0x9e3779b1);
  return product ^ (product >>> 15);
}

/**
 * Splits a stream into words and hashes the text up to each. A hash moves left as characters are added, so old ones
 * fall off its end. This loop is most of the detector's time, which is why it keeps its state in local variables.
 */
export class WordReader {
  readonly layout: Layout;
  private readonly word: Word = {
    end: 0,
    size: 0,
    letters: 0,
    passage: 0,
    wording: 0,
    spelling: 0,
    isNumber: false,
    figure: 0,
    layout: 0,
  };
  private state = {
    passage: 0,
    wording: 0,
    spelling: 0,
    number: 0,
    size: 0,
    letters: 0,
    lastKind: NEWLINE,
    lastCode: 0,
  };

  constructor(isFile = false) {
    this.layout = new Layout(isFile);
  }

  /** Reads the next piece, which starts at `offset`, and hands each finished word to `listener`. */
  read(text: string, offset: number, listener: WordListener): void {
    const { word, layout } = this;
    let { passage, wording, spelling, number, size, letters, lastKind, lastCode } = this.state;
    for (let index = 0; index < text.length; index++) {
      const code = text.charCodeAt(index);
      const kind = kindOf(code);
      if (lastKind === DIGIT && kind !== DIGIT) {
        layout.endNumber(offset + index, code);
        if (!layout.numbersAnItem(code)) {
          passage = ((passage << 1) + scatter(number)) | 0;
          word.isNumber = true;
          word.figure = layout.numbersARow() ? 0 : number;
        }
        wording = ((wording << 2) + ANY_NUMBER) | 0;
        number = 0;
      }
      const endsWord = lastKind >= DIGIT && (kind !== lastKind || kind === WIDE);
      if (endsWord || (size >= SHORTEST_PIECE && ((passage & 7) === 0 || size >= LONGEST_PIECE))) {
        word.end = offset + index;
        word.size = size;
        word.letters = letters;
        word.passage = passage ^ number;
        word.wording = wording;
        word.spelling = spelling;
        spelling = lastKind === WIDE ? lastCode : 0;
        word.layout = layout.of(word.end, size, letters);
        listener.take(word);
        word.isNumber = false;
        word.figure = 0;
        size = 0;
        letters = 0;
      }
      size++;
      if (kind === DIGIT) {
        number = ((number << 1) + scatter(code)) | 0;
      } else if (kind === SPACE) {
        if (isStop(lastCode)) wording = 0;
      } else if (kind === NEWLINE) {
        wording = 0;
        layout.endLine(offset + index, lastKind === STOP || isStop(lastCode));
      } else {
        const width = kind === WIDE ? 2 : 1;
        passage = ((passage << width) + scatter(code)) | 0;
        wording = kind === STOP ? 0 : ((wording << (2 * width)) + scatter(code)) | 0;
        size += width - 1;
        if (kind >= LETTER) {
          if (code <= UPPER_Z && letters > 0 && lastCode > UPPER_Z) layout.innerCapital();
          letters += width;
          spelling = (Math.imul(spelling, 31) + (code | LOWER_CASE)) | 0;
        } else layout.symbol(code);
      }
      lastKind = kind;
      lastCode = code;
    }
    this.state = { passage, wording, spelling, number, size, letters, lastKind, lastCode };
  }
}
