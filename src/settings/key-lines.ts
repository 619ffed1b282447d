export type KeyPath = readonly (string | number)[];

export interface KeyLine {
  path: KeyPath;
  line: number;
}

const TOKEN = /\/\/.*|\/\*[\s\S]*?\*\/|"(?:[^"\\]|\\[\s\S])*"|'(?:[^'\\]|\\[\s\S])*'|[{}[\]:,]|\s+|[^\s{}[\]:,/]+/g;

/** Where each key of a valid JSON5 text stands. The parser keeps no positions, and hides a key given twice. */
export function keyLines(text: string): KeyLine[] {
  const found: KeyLine[] = [];
  const path: (string | number)[] = [];
  let line = 1;
  let word = "";
  for (const [token] of text.matchAll(TOKEN)) {
    const innermost = path.at(-1);
    if (token === "{" || token === "[") path.push(token === "{" ? "" : 0);
    else if (token === "}" || token === "]") path.pop();
    else if (token === "," && typeof innermost === "number") path[path.length - 1] = innermost + 1;
    else if (token === ":") {
      path[path.length - 1] = word;
      found.push({ path: [...path], line });
    } else if (/^[^\s/]/.test(token)) word = token.replace(/^["']|["']$/g, "");
    line += token.split("\n").length - 1;
  }
  return found;
}
