// Makes text from a model, a command or a user stay text in a chat. Each channel has its own markup, links and
// mentions, and they share one way to switch those off: a code span.
import { printable } from "../util/printable.ts";

/** A quotation in backticks stays in one piece. So does a command of the guard's, so that a tap copies all of it. */
const WORD = /(?:`([^`]+)`|\/guard [a-z]+)(?=[.,;]?(?:\s|$))|\S+/g;
/** The punctuation around a word, which means nothing to any markup. */
const PARTS = /^([("]*)(.*?)([)".,:;?]*)$/s;
/** A word or a number. One with a dot inside may be a domain, which chats turn into a link. */
const PLAIN = /^(?:[\p{L}\p{M}\p{N}$%'’,-]*|\$?[\d,]+\.\d+%?)$/u;

export const codeSpan = (text: string): string => `\`${printable(text).replaceAll("`", "'")}\``;

/** One line, in which every word that could act as markup is in a code span. */
export const chatText = (text: string): string =>
  printable(text).replace(WORD, (word, quotation?: string) => {
    if (quotation?.trim()) return codeSpan(quotation);
    const [, before = "", core = "", after = ""] = PARTS.exec(word) ?? [];
    return PLAIN.test(core) ? word : before + codeSpan(core) + after;
  });
