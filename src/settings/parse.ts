import JSON5 from "json5";
import * as v from "valibot";
import { isObject, type Json, listOf } from "../json/json.ts";
import type { Json5Node } from "../json/json5-places.ts";
import { placesIn } from "../json/json5-places.ts";
import { messageOf } from "../util/errors.ts";
import { gentlest } from "../util/mode.ts";
import { mayLowerMode, namesLowerMode } from "./lower-modes.ts";
import { type Settings, settingsSchema } from "./schema.ts";
import type { KeyPath } from "./spelling.ts";
import { folded, isSetting, nearestSetting, respell } from "./spelling.ts";

export interface Problem {
  line: number;
  cause: string;
  /** The owner may have meant a lower mode, so the guard only observes. */
  forcesObserve?: boolean;
}

export interface ParsedSettings {
  settings: Settings;
  problems: Problem[];
  /** What the text sets, with its mistakes mended. Missing when it is not fit to be the next `lastGood`. */
  good?: Json;
}

interface KeyLine {
  path: KeyPath;
  line: number;
  /** The key and its value, as written. */
  text: string;
}

/** How many items were removed from each list, so that a later mistake is reported with its index in the file. */
type Dropped = Map<unknown, number>;

/** This list is replaced as a whole: with one word removed, a command would do something else. */
const ALL_OR_NOTHING = "alert.command";

const ONLY_COMMENTS = /^(?:\s|\/\/.*(?!.)|\/\*(?:[^*]|\*(?!\/))*\*\/)*$/;
const nameOf = (path: KeyPath): string => path.join(".");
const pathOf = (issue: v.BaseIssue<unknown>): KeyPath => issue.path?.map(({ key }) => key as string | number) ?? [];
const writtenPathOf = (issue: v.BaseIssue<unknown>, dropped: Dropped): KeyPath =>
  pathOf(issue).map((key, i) => (typeof key === "number" ? key + (dropped.get(issue.path?.[i]?.input) ?? 0) : key));

const asSettings = (written: Json, problems: Problem[]): Settings => {
  const settings = v.parse(settingsSchema, written);
  const mustObserve = problems.some(({ forcesObserve }) => forcesObserve);
  return mustObserve ? { ...settings, mode: gentlest(settings.mode, "observe") } : settings;
};

/** For a file that can't be used at all. `text` is missing if it could not be read. */
export function unusableSettings(problem: Problem, text: string | undefined, lastGood: Json): ParsedSettings {
  const forcesObserve = !lastGood || text === undefined || namesLowerMode(text, JSON.stringify(lastGood));
  const problems = [{ ...problem, forcesObserve }];
  return { settings: asSettings(lastGood ?? {}, problems), problems };
}

/**
 * A wrong setting affects only itself: it gets its value in `lastGood`, the `good` of an earlier call, or its default.
 * A mistake that may hide a lower mode makes the whole guard observe.
 */
export function parseSettings(text: string, lastGood?: Json): ParsedSettings {
  const unusable = (line: number, cause: string): ParsedSettings => unusableSettings({ line, cause }, text, lastGood);
  const source = ONLY_COMMENTS.test(text) ? "{}" : text;
  let written: Json;
  try {
    written = respell(JSON5.parse(source), settingsSchema);
  } catch (error) {
    const cause = messageOf(error).replace(/^JSON5: | at \d+:\d+$/g, "");
    return unusable((error as { lineNumber?: number }).lineNumber ?? 1, cause);
  }
  if (!isObject(written)) return unusable(1, "the settings must be one object, in { }");

  const keys = keysBelow(source, placesIn(source).root, []);
  const lines = new Map(keys.map(({ path, line }) => [folded(nameOf(path)), line]));
  const lineOf = (path: KeyPath): number =>
    lines.get(folded(nameOf(path))) ?? (path.length > 0 ? lineOf(path.slice(0, -1)) : 1);
  const problems = repeatedKeys(keys);
  const dropped: Dropped = new Map();
  for (let mended = 0; mended < MAX_PROBLEMS; mended++) {
    const [issue] = v.safeParse(settingsSchema, written, { abortEarly: true }).issues ?? [];
    if (!issue) {
      const good = problems.some(({ forcesObserve }) => forcesObserve) ? undefined : written;
      return { settings: asSettings(written, problems), problems: problems.sort((a, b) => a.line - b.line), good };
    }
    const path = writtenPathOf(issue, dropped);
    const forcesObserve = mend(written, pathOf(issue), lastGood, dropped);
    problems.push({ line: lineOf(path), cause: causeOf(issue, path), forcesObserve });
  }
  return unusable(problems[0]?.line ?? 1, `${problems[0]?.cause}, and there are ${MAX_PROBLEMS} mistakes or more`);
}

/** A file with this many mistakes is probably not a settings file. */
const MAX_PROBLEMS = 50;

const keysBelow = (source: string, { members }: Json5Node, above: KeyPath): KeyLine[] =>
  members.flatMap((member) => {
    const path = [...above, member.key];
    const own = { path, line: member.line, text: source.slice(member.start, member.end) };
    return [...(typeof member.key === "string" ? [own] : []), ...keysBelow(source, member, path)];
  });

/** The parser keeps only the last value of a repeated key. */
function repeatedKeys(keys: KeyLine[]): Problem[] {
  const seen = new Map<string, KeyLine>();
  return keys.flatMap((key) => {
    const name = nameOf(key.path);
    const first = seen.get(folded(name));
    seen.set(folded(name), key);
    if (!first) return [];
    const cause = `${name} is also set on line ${first.line}; keep one of them`;
    return { line: key.line, cause, forcesObserve: namesLowerMode(first.text, key.text) };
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
  // A command may hold a secret that nothing marks as one, such as the topic in a push service's URL.
  const received = nameOf(path) === ALL_OR_NOTHING && typeof issue.input === "string" ? "one string" : issue.received;
  return expected ? `${nameOf(path)} must be ${expected}, not ${received}` : `${nameOf(path)}: ${issue.message}`;
}

/** The value in `other` at the place that `path` names in `root`. Items of lists are paired by their `match`. */
function counterpart(root: Json, other: Json, [key, ...rest]: KeyPath): Json {
  if (key === undefined || other === undefined) return other;
  if (typeof key === "string") return counterpart(root[key], Object.hasOwn(other, key) ? other[key] : undefined, rest);
  const paired = listOf(other).find(({ match }) => match !== undefined && match === root[key]?.match);
  return counterpart(root[key], paired, rest);
}

/**
 * Replaces a wrong value with the last good one, or removes it. Where a required value is missing, the item that
 * lacks it is the wrong one. Returns whether what was taken out may have been meant to lower a mode.
 */
function mend(root: Json, path: KeyPath, lastGood: Json, dropped: Dropped): boolean {
  const key = path.at(-1) ?? "";
  const above = path.slice(0, -1);
  const parent = above.reduce((value, step) => value[step], root);
  if (!Object.hasOwn(parent, key) || nameOf(above) === ALL_OR_NOTHING) return mend(root, above, lastGood, dropped);
  const hasMode = isSetting([...path.filter((step) => typeof step === "string"), "mode"], settingsSchema);
  const lowersMode = mayLowerMode(String(key), parent[key], hasMode);
  const replacement = counterpart(root, lastGood, path);
  if (replacement !== undefined) parent[key] = structuredClone(replacement);
  else if (Array.isArray(parent)) {
    parent.splice(Number(key), 1);
    dropped.set(parent, (dropped.get(parent) ?? 0) + 1);
  } else delete parent[key];
  return lowersMode;
}
