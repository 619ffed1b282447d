// Matches a process against the heavy-work list, by its name, its program or the script that it runs.
import path from "node:path";
import { wildcard } from "../util/wildcard.ts";

const INTERPRETER = /^(node(js)?|bun|deno|python|pypy|java)[\d.]*$/i;
const INLINE_CODE = /^(-[ecp]|-pe|--eval(=.*)?|--print(=.*)?)$/s;
const TAKES_VALUE = /^(-r|--require|--import|--loader|-W|-X|-cp|-classpath|--class-path|--module-path|--add-\w+)$/;
/** As in `x86_64-linux-gnu-gcc`. */
const TARGET = /^(?:(?:\w+-){2,})?$/;
/** As in `gcc-12`, `ld.gold` and `tsc.js`. */
const VERSION_OR_EXTENSION = /^(?:[-_]?v?\d[\d.]*)?(?:\.[a-z]\w*)*$/i;
/** NAME_MAX in Linux's limits.h. The bound keeps the matching quick. */
const MAX_NAME_CHARS = 255;

/** The script, module, class or archive that an interpreter was told to run. */
function scriptOf(args: string[]): string | undefined {
  for (let i = 0; i < args.length; i++) {
    const arg = args[i] ?? "";
    if (INLINE_CODE.test(arg)) return undefined;
    if (TAKES_VALUE.test(arg)) i++;
    else if (!/^[-@]|^run$/.test(arg)) return arg;
  }
  return undefined;
}

function namesOf(name: string, [program = "", ...args]: string[]): string[] {
  // A process that has set its title, as npm does, has its whole command line in the first argument.
  const own = [name, path.basename(program)].flatMap((text) => [text, text.split(/[ :]/)[0] ?? ""]);
  const script = INTERPRETER.test(path.basename(program)) ? scriptOf(args) : undefined;
  if (!script) return own;
  const packages = [...script.matchAll(/(?:node_modules|-packages)\/@?([^/]+)/g)].map((match) => match[1] ?? "");
  return [...own, path.basename(script), ...packages, ...(script.includes("/") ? [] : script.split("."))];
}

/** The name itself, and the name without its target prefix and without its version or extension. */
function stemsOf(name: string): string[] {
  const places = Array.from({ length: name.length + 1 }, (_, at) => at);
  const ends = places.filter((at) => VERSION_OR_EXTENSION.test(name.slice(at)));
  const starts = places.filter((at) => TARGET.test(name.slice(0, at)));
  return starts.flatMap((start) => ends.map((end) => name.slice(start, end)));
}

/** Makes a function that returns the entry of `programs` that a process matches. `*` stands for any characters. */
export function heavyWorkMatcher(programs: string[]): (name: string, argv: string[]) => string | undefined {
  const patterns = programs.map((entry) => wildcard(path.basename(entry.trim())));
  return (name, argv) => {
    const names = [...new Set(namesOf(name, argv))].filter((text) => text.length <= MAX_NAME_CHARS);
    const stems = names.flatMap(stemsOf).filter(Boolean);
    return programs[patterns.findIndex((matches) => stems.some(matches))];
  };
}
