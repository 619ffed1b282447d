import fs from "node:fs";
import path from "node:path";
import ignore, { type Ignore } from "ignore";

interface IgnoreFile {
  folder: string;
  rules: Ignore;
}

function ignoreFileAt(folder: string, name: string): IgnoreFile[] {
  try {
    const file = path.join(folder, name);
    if (!fs.statSync(file, { throwIfNoEntry: false })?.isFile()) return [];
    return [
      { folder, rules: ignore({ ignorecase: false, allowRelativePaths: true }).add(fs.readFileSync(file, "utf8")) },
    ];
  } catch {
    // Git too goes on without rules that it can't read.
    return [];
  }
}

const isRepository = (folder: string): boolean => fs.existsSync(path.join(folder, ".git"));

const inRepository = (folder: string): boolean =>
  isRepository(folder) || (path.dirname(folder) !== folder && inRepository(path.dirname(folder)));

const nameIn = (layer: IgnoreFile, file: string, isFolder: boolean): string =>
  path.relative(layer.folder, file).replaceAll(path.sep, "/") + (isFolder ? "/" : "");

/**
 * Tells whether git would ignore an absolute path. Rules count from its repository's root down or, outside any
 * repository, from `cwd` down (for a path elsewhere, from the nearest folder that it shares with `cwd`).
 */
export function gitignoreTest(cwd: string): (file: string, isFolder: boolean) => boolean {
  /** Each folder's rules, the strongest first, or nothing for a folder that is itself ignored. */
  const known = new Map<string, IgnoreFile[] | undefined>();

  function inherited(folder: string): IgnoreFile[] | undefined {
    if (isRepository(folder)) return ignoreFileAt(folder, ".git/info/exclude");
    const holdsCwd = path.join(cwd, path.sep).startsWith(path.join(folder, path.sep));
    if (path.dirname(folder) === folder || (holdsCwd && !inRepository(folder))) return [];
    if (isIgnored(folder, true)) return undefined;
    const layers = layersOf(path.dirname(folder)) ?? [];
    // A deeper file took this folder back, so the rule that ignored it must not reach what is inside.
    for (const layer of layers) {
      const name = nameIn(layer, folder, true);
      if (layer.rules.ignores(name)) layer.rules.add(`!/${name.replace(/[\\*?[\]]/g, "\\$&")}`);
    }
    return layers;
  }

  function layersOf(folder: string): IgnoreFile[] | undefined {
    if (!known.has(folder)) {
      const above = inherited(folder);
      known.set(folder, above && [...ignoreFileAt(folder, ".gitignore"), ...above]);
    }
    return known.get(folder);
  }

  function isIgnored(file: string, isFolder: boolean): boolean {
    const layers = layersOf(path.dirname(file));
    if (!layers || path.basename(file) === ".git") return true;
    for (const layer of layers) {
      const { ignored, unignored } = layer.rules.test(nameIn(layer, file, isFolder));
      if (ignored || unignored) return ignored;
    }
    return false;
  }

  return isIgnored;
}
