// Reads where a wrapper script leads, without running it: npm's and pnpm's shims, and those that people write.
import fs from "node:fs";
import path from "node:path";
import { namesEntry } from "../../src/openclaw/entry.ts";

/** A larger file is a program, not a wrapper. */
const MAX_WRAPPER_BYTES = 64 * 1024;

const OWN_FOLDER = /\$\((?:cd\s+"?\$\()?dirname\s.*\)|\$\{0%\/\*\}|%~?dp0%?/g;
const WORD = /(?:"[^"]*"|'[^']*'|\\ |[^\s"';&|()])+/g;

const unquote = (word: string): string => word.replace(/"([^"]*)"|'([^']*)'|\\( )/g, "$1$2$3");

/** The paths that a script names, with its variables filled in. */
export function pathsInWrapper(script: string, env: NodeJS.ProcessEnv): string[] {
  if (fs.statSync(script).size > MAX_WRAPPER_BYTES) return [];
  let folder = path.dirname(script);
  const variables: NodeJS.ProcessEnv = { ...env, OWN_FOLDER: folder };
  const expand = (word: string): string =>
    word
      .replace(/\$\{(\w+)(?::?-([^}]*))?\}/g, (_, name, fallback) => variables[name] || fallback || "")
      .replace(/\$(\w+)/g, (_, name) => variables[name] ?? "")
      .replace(/^~(?=\/)/, () => env.HOME ?? "~");

  const paths: string[] = [];
  for (const line of fs.readFileSync(script, "utf8").split(/\r?\n/)) {
    if (/^\s*#/.test(line)) continue;
    const words = (line.replace(OWN_FOLDER, "$$OWN_FOLDER").match(WORD) ?? []).map(unquote);
    for (const [i, word] of words.entries()) {
      const [, name, value] = /^(\w+)=(.*)$/.exec(word) ?? [];
      // A shim sets its folder once for every system, and again in a branch for Windows.
      if (name && value && !value.includes("`") && value !== "$") variables[name] = expand(value);
      else if (words[i - 1] === "cd") folder = path.resolve(folder, expand(word));
      else if (namesEntry(expand(word))) {
        paths.push(path.resolve(folder, expand(word).replaceAll("\\", "/")));
      }
    }
  }
  return paths;
}
