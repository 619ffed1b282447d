/** Makes a test of a pattern in which `*` stands for any text. Letter case is ignored, and nothing backtracks. */
export function wildcard(pattern: string): (text: string) => boolean {
  const [first = "", ...rest] = pattern.trim().toLowerCase().split("*");
  const last = rest.pop();
  return (given) => {
    const text = given.toLowerCase();
    if (last === undefined) return text === first;
    let at = first.length;
    for (const piece of rest) {
      const found = text.indexOf(piece, at);
      if (found < 0) return false;
      at = found + piece.length;
    }
    return text.startsWith(first) && text.endsWith(last) && at <= text.length - last.length;
  };
}
