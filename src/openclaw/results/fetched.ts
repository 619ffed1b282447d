// A fetched page is one string in a JSON document, and so one line of its copy, which a search would show whole.
import { tryParse } from "../../json/json.ts";
import { NO_SLACK } from "../../truncate/ends.ts";
import { shortenJson } from "../../truncate/json.ts";
import type { Shape } from "./shape.ts";
import { fitFor, passes } from "./shape.ts";
import { headAndTail } from "./text.ts";

const LONG_LINE_CHARS = 1000;
/** Tool Search puts that document into a string of another. */
const MAX_NESTING = 2;

const ESCAPES: Record<string, string> = { "\\n": "\n", '\\"': '"', "\\\\": "\\" };

const unescaped = (line: string): string =>
  line.replace(/\\(?:u[\da-f]{4}|.)/gi, (code) => ESCAPES[code] ?? tryParse(`"${code}"`) ?? code);

/** Gives a page its own lines back. It goes by lines, since the gateway's own cut may have torn the document. */
export function unfolded(text: string, nesting = MAX_NESTING): string {
  if (nesting === 0 || !text.includes("\\n")) return text;
  const isFolded = (line: string): boolean =>
    line.length > LONG_LINE_CHARS && /^\s*[{["]/.test(line) && line.includes("\\n");
  return text
    .split("\n")
    .map((line) => (isFolded(line) ? unfolded(unescaped(line), nesting - 1) : line))
    .join("\n");
}

export const fetchedPage: Shape = (text, cutting) => {
  if (passes(text, cutting)) return text;
  const json = shortenJson(text, fitFor(cutting), () => cutting.keep(text));
  // The notice's line numbers must be those of the stored copy.
  return json ?? headAndTail(unfolded(text), { ...cutting, slack: NO_SLACK });
};
