// HTML in which only the templates themselves are trusted. Every value is redacted and escaped as it is written out.
import { printable } from "../util/printable.ts";
import type { Work } from "../util/work.ts";

/** `false` and `undefined` stand for nothing, so that a part can depend on a condition. */
export type Content = Html | string | number | false | undefined | Content[];

export class Html {
  constructor(
    readonly trusted: readonly string[],
    readonly values: Content[] = [],
  ) {}
}

/** A value may stand in an element's text or in a quoted attribute. An address must begin with `?` or `#`. */
export const html = (trusted: TemplateStringsArray, ...values: Content[]): Html => new Html(trusted, values);

const escapeHtml = (text: string): string => text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);

export function* serialize(root: Html, redact: (text: string) => string): Work<string> {
  const pieces: string[] = [];
  const known = new Map<string, string>();
  function inert(text: string): string {
    const safe = known.get(text) ?? escapeHtml(redact(text).split(/\r?\n/).map(printable).join("\n"));
    known.set(text, safe);
    return safe;
  }
  function* write(content: Content): Work<void> {
    if (content instanceof Html) {
      for (const [i, piece] of content.trusted.entries()) {
        pieces.push(piece);
        yield* write(content.values[i]);
      }
    } else if (Array.isArray(content)) {
      for (const each of content) yield* write(each);
    } else if (typeof content === "number") {
      pieces.push(String(Number(content.toFixed(2))));
    } else if (content) {
      // A stored record may hold an object where its type says text.
      pieces.push(inert(typeof content === "string" ? content : JSON.stringify(content)));
      yield;
    }
  }
  yield* write(root);
  return pieces.join("");
}
