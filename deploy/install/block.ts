// The lines that deploy adds to an entry point.
import path from "node:path";
import { type Comment, type Program, parse } from "acorn";
import MagicString from "magic-string";

export const RUNTIME_FOLDER = "llm_stream_guard";
const BLOCK_VERSION = 1;

const MARKER_LINE = /^\uFEFF?[ \t]*(?:\/\/|\/\*).*?\[LLM_STREAM_GUARD_(START|END)\]( v\d+)?.*(?:\r?\n|$)/gm;

/** An entry point can't be parsed, or has a damaged block. */
export class EntryError extends Error {}

export interface Block {
  start: number;
  end: number;
  /** The earlier Python-based guard wrote no version. */
  isVersioned: boolean;
}

const lineAt = (text: string, offset: number): number => text.slice(0, offset).split("\n").length;
const lineStart = (text: string, offset: number): number =>
  text.slice(0, offset).lastIndexOf("\n") + 1 || Number(text.startsWith("\uFEFF"));

/**
 * Imports run before any statement, so only an import comes early enough. It is a data: URL because a missing file
 * would stop the gateway. Such a module doesn't know who imported it, so it finds the runtime by argv[1].
 * The `try` statement covers an entry point that another program imports, and reports a failure to load.
 */
function blockFor(entry: string): string[] {
  const preload = `${path.posix.relative(path.posix.dirname(entry), ".") || "."}/${RUNTIME_FOLDER}/preload.cjs`;
  const early =
    "try { const load = process.getBuiltinModule, main = load('url').pathToFileURL(load('fs').realpathSync(process.argv[1])).href; " +
    `if (main.endsWith('/${entry}')) load('module').createRequire(main)('${preload}') } catch {}`;
  return [
    `// [LLM_STREAM_GUARD_START] v${BLOCK_VERSION}. \`llm-stream-guard uninstall\` removes these lines, and so may you.`,
    `import "data:text/javascript,${early}";`,
    "try {",
    `  globalThis.process.getBuiltinModule("module").createRequire(import.meta.url)("${preload}");`,
    "} catch (error) {",
    '  globalThis.console.error("[LLM Stream Guard] not loaded (" + (error.code || error.name) + "), so this process is unguarded. Run: llm-stream-guard deploy");',
    "}",
    "// [LLM_STREAM_GUARD_END]",
  ];
}

/** Searches line by line, so that a block can be taken out of a file that no longer parses. */
export function findBlocks(text: string): Block[] {
  const blocks: Block[] = [];
  const unpaired = (index: number, has: string, lacks: string): EntryError =>
    new EntryError(
      `has [LLM_STREAM_GUARD_${has}] on line ${lineAt(text, index)} without its [LLM_STREAM_GUARD_${lacks}]`,
    );
  let open: RegExpExecArray | undefined;
  for (const marker of text.matchAll(MARKER_LINE)) {
    if (marker[1] === "START" && open) break;
    if (marker[1] === "START") open = marker;
    else if (!open) throw unpaired(marker.index, "END", "START");
    else {
      const start = open.index + Number(open[0].startsWith("\uFEFF"));
      blocks.push({ start, end: marker.index + marker[0].length, isVersioned: Boolean(open[2]) });
      open = undefined;
    }
  }
  if (open) throw unpaired(open.index, "START", "END");
  return blocks;
}

export function withoutBlock(text: string): string {
  const edit = new MagicString(text);
  for (const { start, end, isVersioned } of findBlocks(text)) {
    // The earlier guard appended an empty line along with its block.
    const gap = !isVersioned && end === text.length && text.endsWith("\n\n", start) ? 1 : 0;
    edit.remove(start - gap, end);
  }
  return edit.toString();
}

function parseModule(text: string, onComment: Comment[] = []): Program {
  try {
    // acorn knows a shebang only at the very start.
    return parse(text.replace(/^\uFEFF#!/, " //"), { ecmaVersion: "latest", sourceType: "module", onComment });
  } catch (error) {
    throw new EntryError(`doesn't parse: ${(error as Error).message}`);
  }
}

/** The start of the first statement's line, or of the comment that reaches into that line. */
function placeIn(text: string, program: Program, comments: Comment[]): number {
  const [first] = program.body;
  if (!first) throw new EntryError("holds no code");
  let place = lineStart(text, first.start);
  for (const comment of comments.toReversed()) {
    if (comment.start < place && comment.end > place) place = lineStart(text, comment.start);
  }
  return place;
}

/** The entry with one current block, before all else that it runs or imports. */
export function withBlock(text: string, entry: string): string {
  const original = withoutBlock(text);
  const comments: Comment[] = [];
  const program = parseModule(original, comments);
  const place = placeIn(original, program, comments);
  const newline = /\r?\n/.exec(original)?.[0] ?? "\n";
  const block = blockFor(entry).join(newline) + newline;
  const result = new MagicString(original).appendLeft(place, block).toString();

  const [early, late, ...rest] = parseModule(result).body;
  const isWhole =
    early?.type === "ImportDeclaration" &&
    late?.type === "TryStatement" &&
    rest.length === program.body.length &&
    withoutBlock(result) === original;
  if (!isWhole) throw new EntryError("has no place where the block could go without changing its meaning");
  return result;
}
