/** Control characters, line separators, and all that changes the direction of text. */
const ACTIVE = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;

const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** Text from a model, a command or a file as one inert line: it can't move a cursor or forge a second line. */
export const printable = (text: string): string =>
  text.replace(ACTIVE, (character) => (character === "\n" ? "\\n" : escaped(character)));

/** JSON that is as inert, and parses to the same value. JSON.stringify escapes only the first 32 characters. */
export const printableJson = (value: unknown, indent?: number): string =>
  JSON.stringify(value, null, indent).replace(ACTIVE, (character) => (character === "\n" ? "\n" : escaped(character)));

/** One argument of a command that is shown for the reader to paste into a shell. */
export const shellWord = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

export const withCommas = (amount: number): string => amount.toLocaleString("en-US");

export const count = (amount: number, noun: string): string =>
  `${withCommas(amount)} ${noun}${amount === 1 ? "" : "s"}`;

export function size(bytes: number): string {
  const step = Math.min(3, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${(bytes / 1024 ** step).toFixed(step === 0 ? 0 : 1)} ${["B", "KB", "MB", "GB"][step]}`;
}

/** Rounded, as in "45 s", "12 min", "3 h" and "2 days". */
export function duration(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  if (seconds < 120) return `${seconds} s`;
  if (seconds < 7200) return `${Math.round(seconds / 60)} min`;
  return seconds < 172_800 ? `${Math.round(seconds / 3600)} h` : `${Math.round(seconds / 86_400)} days`;
}

export const capitalized = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
