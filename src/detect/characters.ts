// The kinds of character. Those from DIGIT on make up words.
const SYMBOL = 1;
/** Ends a sentence where it stands, in scripts that put no space after it. */
export const STOP = 2;
export const SPACE = 3;
export const NEWLINE = 4;
export const DIGIT = 5;
export const LETTER = 6;
/** A Chinese, Japanese or Korean letter, which says about as much as two others. */
export const WIDE = 7;

const FIRST_WIDE = 0x2e80;

function classify(code: number): number {
  const character = String.fromCharCode(code);
  if (character === "\n") return NEWLINE;
  if (/\s/.test(character)) return SPACE;
  if (/\p{Nd}/u.test(character)) return DIGIT;
  if (/[\p{L}\p{M}]/u.test(character)) return code < FIRST_WIDE ? LETTER : WIDE;
  return /[。！？।؟]/.test(character) ? STOP : SYMBOL;
}

// A memo of `classify`, filled on demand: classifying every code unit would take milliseconds at start-up.
const kinds = new Uint8Array(0x10000);

export function kindOf(code: number): number {
  const known = kinds[code];
  if (known) return known;
  kinds[code] = classify(code);
  return kindOf(code);
}

/** The length of a text, a wide letter counting twice. */
export function weightOf(text: string): number {
  let weight = text.length;
  for (let index = 0; index < text.length; index++) if (kindOf(text.charCodeAt(index)) === WIDE) weight++;
  return weight;
}

/** Drops half of a surrogate pair from either end of a slice. */
export const wholeCharacters = (slice: string): string => slice.replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, "");
