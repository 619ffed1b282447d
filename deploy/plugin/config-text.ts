// Adding one thing to the text of a JSON5 config, and taking it out again to the byte.
import JSON5 from "json5";
import MagicString from "magic-string";
import type { Json } from "../../src/json/json.ts";
import type { Json5Node, TextRange } from "../../src/json/json5-places.ts";
import { placesIn } from "../../src/json/json5-places.ts";

/** `value` as the property at `path`, or `item` as a member of the list there. */
export type Addition = { path: string[]; value: Json } | { path: string[]; item: string };

export type AdditionResult =
  | { kind: "added"; text: string /** How many of the path's keys were there before. */; depth: number }
  | { kind: "present" }
  | { kind: "included"; file: string; path: string[] };

function parse(text: string): ReturnType<typeof placesIn> {
  JSON5.parse(text);
  return placesIn(text);
}

const scalarOf = (text: string, node: Json5Node | undefined): unknown =>
  node?.kind === "scalar" ? JSON5.parse(text.slice(node.valueStart, node.end)) : undefined;

/** Of a key that is given twice, the last counts. */
const propertyOf = (node: Json5Node, key: string): Json5Node | undefined =>
  node.members.findLast((each) => each.key === key);

const itemOf = (text: string, node: Json5Node, item: string): Json5Node | undefined =>
  node.kind === "array" ? node.members.find((each) => scalarOf(text, each) === item) : undefined;

/** Inserts as the first member, so that no existing member needs a new comma. It gets its own line if the others have. */
function insert(text: string, container: Json5Node, comments: TextRange[], member: string): string {
  const [first] = container.members;
  const gapEnd = first?.start ?? container.end - 1;
  const isInComment = (at: number): boolean => comments.some(({ start, end }) => start < at && at < end);
  const breaks = [...text.slice(container.valueStart, gapEnd).matchAll(/\r?\n/g)];
  const lineEnd = breaks.find(({ index }) => !isInComment(container.valueStart + index));
  const edit = new MagicString(text);
  if (!lineEnd) return edit.appendLeft(gapEnd, first ? `${member}, ` : member).toString();
  const indent = /[ \t]*/.exec(text.slice(text.lastIndexOf("\n", gapEnd) + 1))?.[0] ?? "";
  const line = first ? `${indent}${member},` : `${indent}  ${member}`;
  return edit.appendLeft(container.valueStart + lineEnd.index, lineEnd[0] + line).toString();
}

function remove(text: string, container: Json5Node, comments: TextRange[], member: Json5Node): string {
  const commaAfter = ({ end }: Json5Node, before: number): number | undefined =>
    [...text.slice(end, before).matchAll(/,/g)]
      .map(({ index }) => end + index)
      .find((at) => !comments.some((comment) => comment.start <= at && at < comment.end));
  const members = container.members;
  const [previous, next] = [-1, 1].map((step) => members[members.indexOf(member) + step]);
  const own = commaAfter(member, next?.start ?? container.end);
  // The gateway may have rewritten the file since, and moved this to the end.
  const comma = own ?? (previous && commaAfter(previous, member.start));
  const end = own === member.end ? own + 1 : member.end;
  const lineStart =
    /^\r?\n/.test(text.slice(end, end + 2)) && /\r?\n[ \t]*$/.exec(text.slice(container.valueStart, member.start));
  const edit = new MagicString(text);
  if (lineStart) edit.remove(container.valueStart + lineStart.index, end);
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
    if (node.kind !== "object") throw new Error(`${path.slice(0, depth).join(".") || "the config"} is no object`);
    // OpenClaw stops writing to an included section once it has keys beside it.
    const file = node.members.length === 1 && scalarOf(text, propertyOf(node, "$include"));
    if (typeof file === "string") return { kind: "included", file, path: path.slice(depth) };
    const property = propertyOf(node, key);
    if (!property) {
      const added = "item" in addition ? [addition.item] : addition.value;
      const value = JSON.stringify(added, null, 1).replace(/\n */g, " ");
      return { kind: "added", depth, text: insert(text, node, comments, written(path.slice(depth), value)) };
    }
    node = property;
  }
  if (!("item" in addition) || itemOf(text, node, addition.item)) return { kind: "present" };
  if (node.kind !== "array") throw new Error(`${path.join(".")} is no list`);
  return { kind: "added", depth: path.length, text: insert(text, node, comments, JSON.stringify(addition.item)) };
}

/** Removes what `addTo` added, and the containers that it made (those below `depth`) if they hold nothing else. */
export function removeFrom(text: string, addition: Addition, depth: number): string {
  const { root, comments } = parse(text);
  const steps: { container: Json5Node; member?: Json5Node }[] = [];
  let node: Json5Node | undefined = root;
  for (const key of addition.path) {
    const member: Json5Node | undefined = node && propertyOf(node, key);
    if (node) steps.push({ container: node, member });
    node = member;
  }
  if (node && "item" in addition) steps.push({ container: node, member: itemOf(text, node, addition.item) });
  if (!node || !steps.at(-1)?.member) return text;
  const holdsOnlyThat = ({ container }: (typeof steps)[number]): boolean =>
    container.members.length === 1 &&
    !comments.some(({ start }) => start > container.valueStart && start < container.end);
  const { container, member } = steps.findLast((step, i) => i <= depth || !holdsOnlyThat(step)) ?? {};
  return remove(text, container as Json5Node, comments, member as Json5Node);
}
