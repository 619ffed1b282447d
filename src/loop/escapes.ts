const MEANINGS: Record<string, string> = { n: "\n", t: "\t", r: "\r", b: "\b", f: "\f" };
const ESCAPE = /\\(?:u([\da-fA-F]{4})|((?:u[\da-fA-F]{0,3})?$)|(.))/gs;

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
    return text.replace(ESCAPE, decode);
  };
}
