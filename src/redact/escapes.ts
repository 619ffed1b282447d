// Undoes JSON, URL and shell escapes, so that each rule for secrets needs to know only the plain spelling.

export interface Spelling {
  text: string;
  /** Where a position in `text` lies in the original. */
  origin(index: number): number;
}

/** A command inside JSON inside a URL is escaped three times. */
const MAX_LEVELS = 4;
const ESCAPE = /'\\''|\\u[\da-f]{4}|\\.|%[0-7][\da-f]|%[c-f][\da-f](?:%[89ab][\da-f]){1,3}/gi;
const CONTROLS: Record<string, string> = { n: "\n", r: "\r", t: "\t" };

function decode(escaped: string): string {
  if (escaped.startsWith("%")) return Buffer.from(escaped.replaceAll("%", ""), "hex").toString();
  if (escaped.length === 6) return String.fromCharCode(Number.parseInt(escaped.slice(2), 16));
  return CONTROLS[escaped.slice(1)] ?? escaped.slice(-1);
}

function unescapeOnce({ text, origin }: Spelling): Spelling {
  const positions: number[] = [];
  let next = 0;
  const plain = text.replace(ESCAPE, (escaped: string, at: number) => {
    const decoded = decode(escaped);
    while (next < at) positions.push(next++);
    positions.push(...Array<number>(decoded.length).fill(at));
    next += escaped.length;
    return decoded;
  });
  return { text: plain, origin: (index) => origin(positions[index] ?? next + index - positions.length) };
}

/** The text as it is, and then with one more level of escapes undone each time. */
export function spellingsOf(text: string): Spelling[] {
  let last: Spelling = { text, origin: (index) => index };
  const spellings = [last];
  while (spellings.length <= MAX_LEVELS && last.text.search(ESCAPE) >= 0) {
    last = unescapeOnce(last);
    spellings.push(last);
  }
  return spellings;
}
