// Where things stand in a valid JSON5 text. The parser keeps no positions, and hides a key that is given twice.
import JSON5 from "json5";

export interface TextRange {
  start: number;
  end: number;
}

/** A value. As a member of an object it begins with its key. */
export interface Json5Node extends TextRange {
  kind: "object" | "array" | "scalar";
  /** Its key or index, and the line that it begins on. */
  key: string | number;
  line: number;
  /** Where the value itself begins. */
  valueStart: number;
  members: Json5Node[];
}

const TOKEN = /\/\/.*|\/\*[\s\S]*?\*\/|"(?:[^"\\]|\\[\s\S])*"|'(?:[^'\\]|\\[\s\S])*'|[{}[\]:,]|\s+|[^\s{}[\]:,/]+/g;

export function placesIn(text: string): { root: Json5Node; comments: TextRange[] } {
  const top: Json5Node[] = [];
  const open: Json5Node[] = [];
  const comments: TextRange[] = [];
  let named: Pick<Json5Node, "key" | "line" | "start"> | undefined;
  let line = 1;
  for (const { 0: token, index: start } of text.matchAll(TOKEN)) {
    const end = start + token.length;
    const parent = open.at(-1);
    if (token[0] === "/") comments.push({ start, end });
    else if (token === "}" || token === "]") Object.assign(open.pop() ?? {}, { end });
    else if (/^[^\s:,]/.test(token) && parent?.kind === "object" && !named) {
      named = { key: Object.keys(JSON5.parse(`{${token}:0}`))[0] ?? "", line, start };
    } else if (/^[^\s:,]/.test(token)) {
      const siblings = parent?.members ?? top;
      const kind = token === "{" ? "object" : token === "[" ? "array" : "scalar";
      const head = named ?? { key: siblings.length, line, start };
      const node: Json5Node = { kind, ...head, valueStart: start, end, members: [] };
      named = undefined;
      siblings.push(node);
      if (kind !== "scalar") open.push(node);
    }
    line += token.split("\n").length - 1;
  }
  return { root: top[0] as Json5Node, comments };
}
