import fs from "node:fs";
import path from "node:path";
import { globSync } from "tinyglobby";
import { isFile } from "../../../src/system/files.ts";
import { gitignoreTest } from "./gitignore.ts";

/** Several times the largest source trees; a search from / stops here after some seconds. */
const MAX_ENTRIES = 500_000;

/** The folders at the pattern's start that exist by that very name, as `app/(shop)/` may. The search begins there. */
function baseOf(pattern: string): string {
  let base = "";
  for (const part of pattern.split("/").slice(0, -1)) {
    if (!fs.existsSync(`${base}${part}/`)) break;
    base += `${part}/`;
  }
  return base;
}

const MAX_RANGE = 1000;
const RANGE = /(?<!\\)\{(?:(-?\d+)\.\.(-?\d+)|([a-zA-Z])\.\.([a-zA-Z]))(?:\.\.-?(\d+))?\}/g;

/** Spells out `{08..12}` and `{a..e..2}` as a shell does. The matcher would take a range for a set of characters. */
const withRangesListed = (pattern: string): string =>
  pattern.replace(RANGE, (range, first = "", last = "", firstLetter?: string, lastLetter?: string, by = "1") => {
    const [from, to] = [firstLetter?.charCodeAt(0) ?? Number(first), lastLetter?.charCodeAt(0) ?? Number(last)];
    const step = (Number(by) || 1) * (to < from ? -1 : 1);
    const length = Math.floor((to - from) / step) + 1;
    if (length > MAX_RANGE) throw new Error(`${range} has more than 1,000 values. Use * or a shorter range`);
    const width = [first, last].some((end) => /^0\d/.test(end)) ? Math.max(first.length, last.length) : 0;
    const values = Array.from({ length }, (_, index) => from + index * step).map((value) =>
      firstLetter ? String.fromCharCode(value) : String(value).padStart(width, "0"),
    );
    return length > 1 ? `{${values}}` : String(values);
  });

/** The files that match, in order. Throws when there is none. Links to folders are not followed, as in a shell's `**`. */
export function expandGlob(pattern: string, respectIgnore: boolean): string[] {
  const isIgnored = respectIgnore ? gitignoreTest(process.cwd()) : () => false;
  let entries = 0;
  let skippedAny = false;

  // Filtering the listings, not the matches, keeps the search out of folders such as node_modules.
  function list(folder: string): fs.Dirent[] {
    if (entries > MAX_ENTRIES) return [];
    return fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
      entries++;
      const file = path.resolve(folder, entry.name);
      if (isIgnored(file, entry.isDirectory())) {
        skippedAny ||= entry.name !== ".git";
        return [];
      }
      if (!entry.isSymbolicLink()) return [entry];
      return isFile(file) ? [Object.assign(entry, { isFile: () => true, isSymbolicLink: () => false })] : [];
    });
  }

  const base = baseOf(pattern);
  const files = globSync(withRangesListed(pattern.slice(base.length)), {
    cwd: base,
    expandDirectories: false,
    fs: { readdirSync: list as unknown as typeof fs.readdirSync },
  });
  if (entries > MAX_ENTRIES) throw new Error("the search passed 500,000 names. Start the glob in a deeper folder");
  if (files.length > 0) return files.sort().map((file) => base + file);
  throw new Error(`no file matches${skippedAny ? ". To search what .gitignore leaves out too, add --no-ignore" : ""}`);
}
