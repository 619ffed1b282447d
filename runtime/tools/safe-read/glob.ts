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
  const files = globSync(pattern.slice(base.length), {
    cwd: base,
    expandDirectories: false,
    fs: { readdirSync: list as unknown as typeof fs.readdirSync },
  });
  if (entries > MAX_ENTRIES) throw new Error("the search passed 500,000 names. Start the glob in a deeper folder");
  if (files.length > 0) return files.sort().map((file) => base + file);
  throw new Error(`no file matches${skippedAny ? ". To search what .gitignore leaves out too, add --no-ignore" : ""}`);
}
