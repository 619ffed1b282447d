const MEANINGS: Record<string, string> = { n: "\n", t: "\t", r: "\r", b: "\b", f: "\f" };
const ESCAPE = /\\(?:u([\da-fA-F]{4})|((?:u[\da-fA-F]{0,3})?$)|(.))/gs;
/** The inside of a JSON string, with no escape unfinished. Most pieces of a file are, and the native parser is quicker. */
const WHOLE = /^[ !#-[\]-\uffff]*(?:\\(?:["\\/bfnrt]|u[\da-fA-F]{4})[ !#-[\]-\uffff]*)*$/;

/** Decodes the escapes in a stream of JSON. One that is split between two pieces comes out with the second. */
export function createEscapeDecoder(): (piece: string) => string {
  let held = "";
  function decode(whole: string, hex: string | undefined, unfinished: string | undefined, mark: string): string {
    if (hex !== undefined) return String.fromCharCode(Number.parseInt(hex, 16));
    if (unfinished === undefined) return MEANINGS[mark] ?? mark;
    held = whole;
    return "";
  }
  return (piece) => {
    const text = held + piece;
    held = "";
    return WHOLE.test(text) ? JSON.parse(`"${text}"`) : text.replace(ESCAPE, decode);
  };
}
