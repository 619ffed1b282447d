/** Text from a model, a command or a file as one inert line: it can't move a cursor or forge a second line. */
export const printable = (text: string): string =>
  text.replace(/[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu, (character) =>
    character === "\n" ? "\\n" : `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

/** One argument of a command that is shown for the reader to paste into a shell. */
export const shellWord = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

export const withCommas = (amount: number): string => amount.toLocaleString("en-US");

export const count = (amount: number, noun: string): string =>
  `${withCommas(amount)} ${noun}${amount === 1 ? "" : "s"}`;
