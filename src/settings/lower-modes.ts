// Finds, in text that can't be used as settings, signs that the owner wanted the guard to do less.
import distance from "leven";
import { folded } from "./spelling.ts";

/** A comment, a quoted string or a bare word. Unlike a parser, this goes on past a mistake. */
const TOKEN = /\/\/.*|\/\*[\s\S]*?\*\/|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[\w-]+/g;
/** The lower modes, and the switches by which other programs ask for the same. */
const ASKS_FOR_LESS = /^(?:observ\w*|off|dryrun|enabled?|disabled?)$/;

/** UTF-16 without a byte order mark reads as text with a NUL beside each letter. */
const wordsIn = (text: string): string[] =>
  (text.replaceAll("\0", "").match(TOKEN) ?? [])
    .filter((token) => !token.startsWith("/"))
    .flatMap((token) => token.match(/[\w-]+/g) ?? [])
    .map(folded);

/** `mode`, with one letter wrong or with its letters in another order. */
const isCloseToMode = (word: string): boolean => distance(word, "mode") <= 1 || [...word].sort().join("") === "demo";

/** Whether a setting that has to be ignored may have been meant to lower a mode. */
export function mayLowerMode(key: string, value: unknown, isSection: boolean): boolean {
  if (isCloseToMode(folded(key.split(".").at(-1) ?? "")) || (isSection && value === false)) return true;
  return namesLowerMode(JSON.stringify({ [key]: value }));
}

/** Whether `text` names a mode other than `on`, unless it is word for word like `knownText` up to that place. */
export function namesLowerMode(text: string, knownText = ""): boolean {
  const [words, known] = [wordsIn(text), wordsIn(knownText)];
  const firstChange = words.findIndex((word, i) => word !== known[i]);
  const isLower = (word: string, i: number): boolean =>
    ASKS_FOR_LESS.test(word) || (words[i - 1] === "mode" && word !== "on");
  return firstChange >= 0 && words.some((word, i) => i >= firstChange && isLower(word, i));
}
