// Adding one thing to the text of a JSON5 config, and taking it out again to the byte.
import {
  type ArrayExpression,
  type Comment,
  type Expression,
  type Node,
  type ObjectExpression,
  type Property,
  parseExpressionAt,
} from "acorn";
import JSON5 from "json5";
import MagicString from "magic-string";
import type { Json } from "../../src/json.ts";

type Container = ObjectExpression | ArrayExpression;

/** `value` as the property at `path`, or `item` as a member of the list there. */
export type Addition = { path: string[]; value: Json } | { path: string[]; item: string };

export type AdditionResult =
  | { kind: "added"; text: string /** How many of the path's keys were there before. */; depth: number }
  | { kind: "present" }
  | { kind: "included"; file: string; path: string[] };

/** JSON5 is a subset of JavaScript, so acorn gives the places that the JSON5 parser doesn't. */
function parse(text: string): { root: Expression; comments: Comment[] } {
  JSON5.parse(text);
  const comments: Comment[] = [];
  return { root: parseExpressionAt(text, 0, { ecmaVersion: "latest", onComment: comments }), comments };
}

const membersOf = (container: Container): Node[] =>
  container.type === "ObjectExpression" ? container.properties : (container.elements as Node[]);

const keyOf = ({ key }: Property): unknown => (key.type === "Identifier" ? key.name : (key as Json).value);

/** Of a key that is given twice, the last counts. */
const propertyOf = (node: Expression, key: string | undefined): Property | undefined =>
  node.type === "ObjectExpression"
    ? (node.properties as Property[]).findLast((each) => keyOf(each) === key)
    : undefined;

const itemOf = (node: Expression, item: string): Node | undefined =>
  node.type === "ArrayExpression" ? membersOf(node).find((each: Json) => each.value === item) : undefined;

/** As the first member, which needs no comma after someone else's last one, on a line of its own if they have theirs. */
function insert(text: string, container: Container, comments: Comment[], member: string): string {
  const [first] = membersOf(container);
  const gapEnd = first?.start ?? container.end - 1;
  const isInComment = (at: number): boolean => comments.some(({ start, end }) => start < at && at < end);
  const breaks = [...text.slice(container.start, gapEnd).matchAll(/\r?\n/g)];
  const lineEnd = breaks.find(({ index }) => !isInComment(container.start + index));
  const edit = new MagicString(text);
  if (!lineEnd) return edit.appendLeft(gapEnd, first ? `${member}, ` : member).toString();
  const indent = /[ \t]*/.exec(text.slice(text.lastIndexOf("\n", gapEnd) + 1))?.[0] ?? "";
  const line = first ? `${indent}${member},` : `${indent}  ${member}`;
  return edit.appendLeft(container.start + lineEnd.index, lineEnd[0] + line).toString();
}

function remove(text: string, container: Container, comments: Comment[], member: Node): string {
  const commaAfter = ({ end }: Node, before: number): number | undefined =>
    [...text.slice(end, before).matchAll(/,/g)]
      .map(({ index }) => end + index)
      .find((at) => !comments.some((comment) => comment.start <= at && at < comment.end));
  const members = membersOf(container);
  const [previous, next] = [-1, 1].map((step) => members[members.indexOf(member) + step]);
  const own = commaAfter(member, next?.start ?? container.end);
  // The gateway may have rewritten the file since, and moved this to the end.
  const comma = own ?? (previous && commaAfter(previous, member.start));
  const end = own === member.end ? own + 1 : member.end;
  const lineStart =
    /^\r?\n/.test(text.slice(end, end + 2)) && /\r?\n[ \t]*$/.exec(text.slice(container.start, member.start));
  const edit = new MagicString(text);
  if (lineStart) edit.remove(container.start + lineStart.index, end);
  else edit.remove(member.start, end + Number(own === member.end && text[end] === " "));
  return (comma === undefined ? edit : edit.remove(comma, comma + 1)).toString();
}

/** Plain JSON, which suits every config. */
const written = (keys: string[], value: string): string =>
  keys.reduceRight(
    (inner, key, i) => `${JSON.stringify(key)}: ${i === keys.length - 1 ? inner : `{ ${inner} }`}`,
    value,
  );

export function addTo(text: string, addition: Addition): AdditionResult {
  const { root, comments } = parse(text);
  const { path } = addition;
  let node = root;
  for (const [depth, key] of path.entries()) {
    if (node.type !== "ObjectExpression")
      throw new Error(`${path.slice(0, depth).join(".") || "the config"} is no object`);
    // OpenClaw stops writing to an included section once it has keys beside it.
    const file = node.properties.length === 1 && (propertyOf(node, "$include")?.value as Json)?.value;
    if (typeof file === "string") return { kind: "included", file, path: path.slice(depth) };
    const property = propertyOf(node, key);
    if (!property) {
      const value = JSON.stringify("item" in addition ? [addition.item] : addition.value, null, 1).replace(
        /\n */g,
        " ",
      );
      return { kind: "added", depth, text: insert(text, node, comments, written(path.slice(depth), value)) };
    }
    node = property.value;
  }
  if (!("item" in addition) || itemOf(node, addition.item)) return { kind: "present" };
  if (node.type !== "ArrayExpression") throw new Error(`${path.join(".")} is no list`);
  return { kind: "added", depth: path.length, text: insert(text, node, comments, JSON.stringify(addition.item)) };
}

/** Takes out what was added, and those of the containers made for it, below `depth`, that now hold nothing else. */
export function removeFrom(text: string, addition: Addition, depth: number): string {
  const { root, comments } = parse(text);
  const steps: { container: Expression; member?: Node }[] = [];
  let node: Expression | undefined = root;
  for (const key of addition.path) {
    const member: Property | undefined = node && propertyOf(node, key);
    if (node) steps.push({ container: node, member });
    node = member?.value;
  }
  if (node && "item" in addition) steps.push({ container: node, member: itemOf(node, addition.item) });
  if (!node || !steps.at(-1)?.member) return text;
  const holdsOnlyThat = ({ container }: (typeof steps)[number]): boolean =>
    membersOf(container as Container).length === 1 &&
    !comments.some(({ start }) => start > container.start && start < container.end);
  const { container, member } = steps.findLast((step, i) => i <= depth || !holdsOnlyThat(step)) ?? {};
  return remove(text, container as Container, comments, member as Node);
}
