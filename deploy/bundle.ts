// Sets of files that deploy copies, and their comparison with a copy.
import fs from "node:fs";
import path from "node:path";
import { namesIn, readIfThere } from "../src/system/files.ts";
import type { Change } from "./change.ts";
import { makeFolder, stageEdit } from "./files.ts";

/** Contents by relative path. */
export type Bundle = Map<string, Buffer>;
export type CopyState = "current" | "outdated" | "missing";

/** This file is bundled into dist/cli.js. */
export const packagePath = (...names: string[]): string => path.join(import.meta.dirname, "..", ...names);

export const bundleOf = (folder: string, prefix = ""): Bundle =>
  new Map(fs.readdirSync(folder).map((name) => [path.join(prefix, name), fs.readFileSync(path.join(folder, name))]));

export const runtimeBundle = (): Bundle => bundleOf(packagePath("dist", "runtime"));

const changedIn = (folder: string, bundle: Bundle): [string, Buffer][] =>
  [...bundle].filter(([name, content]) => !readIfThere(path.join(folder, name))?.equals(content));

export function stateOfCopy(folder: string, bundle: Bundle): CopyState {
  if (changedIn(folder, bundle).length === 0) return "current";
  return [...bundle.keys()].some((name) => fs.existsSync(path.join(folder, name))) ? "outdated" : "missing";
}

/** Nothing is put in place before all of it is on the disk, so that a full disk can't mix two versions. */
function copyBundle(folder: string, bundle: Bundle): void {
  const steps = changedIn(folder, bundle).map(([name, content]) => {
    const file = path.join(folder, name);
    makeFolder(path.dirname(file), 0o755);
    return stageEdit(file, content, { mode: content.subarray(0, 2).toString() === "#!" ? 0o755 : 0o644 });
  });
  for (const step of steps) step();
  for (const inner of new Set([...bundle.keys()].map((name) => path.dirname(name)))) {
    for (const name of namesIn(path.join(folder, inner))) {
      const isOld = /\.(cjs|md|txt|staged)$/.test(name) && !bundle.has(path.join(inner, name));
      if (isOld) fs.rmSync(path.join(folder, inner, name), { force: true });
    }
  }
}

export const copying = (what: string, folder: string, bundle: Bundle): Change[] =>
  stateOfCopy(folder, bundle) === "current"
    ? []
    : [{ verbs: ["copy", "Copied"], object: `${what} to ${folder}`, make: () => copyBundle(folder, bundle) }];
