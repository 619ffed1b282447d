import JSON5 from "json5";
import * as v from "valibot";
import { isObject, type Json } from "../json/json.ts";
import type { Json5Node } from "../json/json5-places.ts";
import { placesIn } from "../json/json5-places.ts";
import { messageOf } from "../util/errors.ts";
import { defaultSettings, type Settings, settingsSchema } from "./schema.ts";
import type { KeyPath } from "./spelling.ts";
import { folded, isSetting, nearestSetting, respell } from "./spelling.ts";

export interface Problem {
  line: number;
  cause: string;
}

export interface ParsedSettings {
  /** Missing when nothing in the text could be used. */
  settings?: Settings;
  problems: Problem[];
}

interface KeyLine {
  path: KeyPath;
  line: number;
}

/** How many items each list has lost. Mistakes are found in order, so those stood before the next one. */
type Dropped = Map<unknown, number>;

/** With a word taken out, a command would do something else. */
const ALL_OR_NOTHING = "alert.command";

const ONLY_COMMENTS = /^(?:\s|\/\/.*(?!.)|\/\*(?:[^*]|\*(?!\/))*\*\/)*$/;
const nameOf = (path: KeyPath): string => path.join(".");
const pathOf = (issue: v.BaseIssue<unknown>): KeyPath => issue.path?.map(({ key }) => key as string | number) ?? [];
const writtenPathOf = (issue: v.BaseIssue<unknown>, dropped: Dropped): KeyPath =>
  pathOf(issue).map((key, i) => (typeof key === "number" ? key + (dropped.get(issue.path?.[i]?.input) ?? 0) : key));

/** A wrong setting falls back to its default alone: a typo elsewhere must not undo `mode: "observe"`. */
export function parseSettings(text: string): ParsedSettings {
  if (ONLY_COMMENTS.test(text)) return { settings: defaultSettings(), problems: [] };
  let written: Json;
  try {
    written = respell(JSON5.parse(text), settingsSchema);
  } catch (error) {
    const cause = messageOf(error).replace(/^JSON5: | at \d+:\d+$/g, "");
    return { problems: [{ line: (error as { lineNumber?: number }).lineNumber ?? 1, cause }] };
  }
  if (!isObject(written)) return { problems: [{ line: 1, cause: "the settings must be one object, in { }" }] };

  const keys = keysBelow(placesIn(text).root, []);
  const lines = new Map(keys.map(({ path, line }) => [folded(nameOf(path)), line]));
  const lineOf = (path: KeyPath): number =>
    lines.get(folded(nameOf(path))) ?? (path.length > 0 ? lineOf(path.slice(0, -1)) : 1);
  const problems = repeatedKeys(keys);
  const dropped: Dropped = new Map();
  for (let mended = 0; mended < MAX_PROBLEMS; mended++) {
    const result = v.safeParse(settingsSchema, written, { abortEarly: true });
    if (result.success) return { settings: result.output, problems: problems.sort((a, b) => a.line - b.line) };
    const [issue] = result.issues;
    const path = writtenPathOf(issue, dropped);
    problems.push({ line: lineOf(path), cause: causeOf(issue, path) });
    drop(written, pathOf(issue), dropped);
  }
  return { problems };
}

/** A file with more mistakes than this is some other file. */
const MAX_PROBLEMS = 50;

const keysBelow = ({ members }: Json5Node, above: KeyPath): KeyLine[] =>
  members.flatMap((member) => {
    const path = [...above, member.key];
    return [...(typeof member.key === "string" ? [{ path, line: member.line }] : []), ...keysBelow(member, path)];
  });

function repeatedKeys(keys: KeyLine[]): Problem[] {
  const seen = new Map<string, number>();
  return keys.flatMap(({ path, line }) => {
    const first = seen.get(folded(nameOf(path)));
    seen.set(folded(nameOf(path)), line);
    return first ? [{ line, cause: `${nameOf(path)} is also set on line ${first}; keep one of them` }] : [];
  });
}

function causeOf(issue: v.BaseIssue<unknown>, path: KeyPath): string {
  if (issue.expected === "never") {
    const forAll = path[0] === "agents" ? path.slice(2) : [];
    if (isSetting(forAll, settingsSchema))
      return `${nameOf(path)} can't be set for some agents only; move it to ${nameOf(forAll)}`;
    const nearest = nearestSetting(path, settingsSchema);
    return `there is no setting ${nameOf(path)}${nearest ? `; did you mean ${nearest}?` : ""}`;
  }
  if (issue.input === undefined) return `${nameOf(path)} is missing`;
  const expected = issue.type === "integer" ? "a whole number" : issue.expected;
  return expected ? `${nameOf(path)} must be ${expected}, not ${issue.received}` : `${nameOf(path)}: ${issue.message}`;
}

/** Removes a wrong value or, where a needed one is missing, the item that lacks it. */
function drop(root: Json, path: KeyPath, dropped: Dropped): void {
  const key = path.at(-1) ?? "";
  const above = path.slice(0, -1);
  const parent = above.reduce((value, step) => value[step], root);
  if (!Object.hasOwn(parent, key) || nameOf(above) === ALL_OR_NOTHING) drop(root, above, dropped);
  else if (Array.isArray(parent)) {
    parent.splice(Number(key), 1);
    dropped.set(parent, (dropped.get(parent) ?? 0) + 1);
  } else delete parent[key];
}
