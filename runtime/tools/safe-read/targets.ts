import fs from "node:fs";
import { isDynamicPattern } from "tinyglobby";
import { expandGlob } from "./glob.ts";
import { type Range, splitRange } from "./range.ts";

/** One file to show, or a glob with the `failure` that kept it from naming any. */
export interface Target {
  name: string;
  range: Range;
  failure?: unknown;
}

export interface Selection {
  targets: Target[];
  /** False when the user named just one file, and so knows whose lines these are. */
  needsTitles: boolean;
}

/** A file that exists is taken at its name, even one that looks like a range or a glob, such as `[id].tsx`. */
export function selectTargets(names: string[], usual: Range, respectIgnore: boolean): Selection {
  let needsTitles = names.length > 1;
  const all = names.flatMap((argument): Target[] => {
    const own = fs.existsSync(argument) ? undefined : splitRange(argument);
    const name = own?.name ?? argument;
    const range = own ? { ...own.range, limit: own.range.limit ?? usual.limit } : usual;
    if (fs.existsSync(name) || !isDynamicPattern(name)) return [{ name, range }];
    needsTitles = true;
    try {
      return expandGlob(name, respectIgnore).map((file) => ({ name: file, range }));
    } catch (failure) {
      return [{ name, range, failure }];
    }
  });
  const unique = new Map(all.map((target) => [JSON.stringify([target.name, target.range]), target]));
  return { targets: [...unique.values()], needsTitles };
}
