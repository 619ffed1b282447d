// Tells the calls that fetch instructions and nothing else.
import type { Json } from "../json/json.ts";
import { anyOf } from "../util/patterns.ts";
import { printedBy } from "./printed.ts";
import { pathOf } from "./results/page.ts";

const SKILL_PAGE = /(?:^|\/)SKILL\.md$/i;
export const isMarkdown = (file: string): boolean => /\.(?:md|mdx|markdown)$/i.test(file);
/** The gateway's own folders of skills are `skills`, `plugin-skills` and the like. */
const IN_SKILLS_FOLDER = /(?:^|\/)(?:\w+-)?skills\/[^/]+\/./;

export const isSkillFile = (file: string): boolean =>
  SKILL_PAGE.test(file) || (isMarkdown(file) && IN_SKILLS_FOLDER.test(file));

/** The closing quote is optional, or each escaped quote of an unclosed string would start another search for one. */
export const QUOTED_STRING = /"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?/;
const STRING = anyOf([QUOTED_STRING, /`[^`$]*`/], "g");
/** A program that only reads instructions has a few lines. A much longer one isn't parsed. */
const MAX_PROGRAM_CHARS = 16_384;
/** What a Code Mode or Tool Search program reads instructions with, and what it may call besides. */
const READS_INSTRUCTIONS = /^(?:skills\.read|API\.read|[\w.]*\.describe)$/;
const READS_FILE = /^(?:tools\.)?read$/;
const HANDS_ON =
  /^(?:text|json|return|await|async|if|for|console\.log|JSON\.stringify|Promise\.all|(?:skills|API)\.list|[\w.]*(?:catalog|tools)\.search|[\w.]*\.(?:map|join|slice|push))$/;

function onlyReadsInstructions(code: string): boolean {
  if (code.length > MAX_PROGRAM_CHARS) return false;
  const paths = (code.match(STRING) ?? []).map((text) => text.slice(1, -1)).filter((text) => /\w[./]\w/.test(text));
  const readsSkills = paths.length > 0 && paths.every(isSkillFile);
  const calls = (code.replace(STRING, '""').match(/[\w.]+ ?\(?/g) ?? []).flatMap((word) =>
    word.endsWith("(") ? word.slice(0, -1).trim() : [],
  );
  const reads = (call: string): boolean => READS_INSTRUCTIONS.test(call) || (readsSkills && READS_FILE.test(call));
  return calls.some(reads) && calls.every((call) => reads(call) || HANDS_ON.test(call));
}

/** The files whose text a call returns, if that is all that it returns. */
export function filesRead(tool: string, args: Json): string[] {
  const path = tool === "read" ? pathOf(args) : undefined;
  if (path) return [path.replaceAll("\\", "/")];
  const printed = tool === "exec" && typeof args?.command === "string" && printedBy(args.command, args.workdir);
  return printed && !printed.hasDiff ? printed.files : [];
}

/** To be asked about a conversation's calls in order: a skill may be anywhere, and is known once its page was read. */
export function trackInstructions(): (tool: string, args: Json) => boolean {
  const folders = new Set<string>();
  // A skill's pages lie beside its first, or in a folder such as `references`.
  const isBesidePage = (file: string): boolean =>
    isMarkdown(file) &&
    [-1, -2].some((levels) => {
      const above = `${file.split("/").slice(0, levels).join("/")}/`;
      return [...folders].some((folder) => above.endsWith(folder));
    });
  return (tool, args) => {
    if (tool === "tool_search" || tool === "tool_describe") return true;
    if (tool === "exec" || tool === "tool_search_code") {
      if (typeof args?.code === "string") return onlyReadsInstructions(args.code);
    }
    const files = filesRead(tool, args);
    for (const file of files) {
      const folder = SKILL_PAGE.test(file) && file.replace(/^[~.]|SKILL\.md$/gi, "");
      if (folder && /\w/.test(folder)) folders.add(folder);
    }
    return files.length > 0 && files.every((file) => isSkillFile(file) || isBesidePage(file));
  };
}
