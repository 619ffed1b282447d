// Tells the calls that fetch instructions. Half of a skill is worse than all of it.
import type { Json } from "../json.ts";
import { pathOf } from "./results/page.ts";

const SKILL_PAGE = /(?:^|\/)SKILL\.md$/i;
/** The gateway's own folders of skills are `skills`, `plugin-skills` and the like. */
const IN_SKILLS_FOLDER = /(?:^|\/)(?:\w+-)?skills\/[^/]+\/./;
const READER = /^(?:.*\/)?(?:cat|head|tail|sed|awk|nl|less|more|bat|type|Get-Content|safe_read)$/;
/** What a Code Mode or Tool Search program reads instructions with. */
const IN_PROGRAM =
  /\bskills\.read\(|\.describe\(|\bAPI\.read\(|SKILL\.md|\bskills\/[\w.-]{1,100}\/[\w./-]{1,200}\.md\b/;

const SHELL = /^(?:.*\/)?(?:ba|z|da)?sh$/;
/** A quoted word, a file that is written to, a plain word, or what ends a command. */
const TOKEN = /"[^"]*"|'[^']*'|>[ \t]*[^\s<>;&|()]*|[^\s"'<>;&|()]+|[;&|()\n]/g;

/** The words of each command in a line. */
function stepsOf(command: string): string[][] {
  const steps: string[][] = [[]];
  for (const token of command.match(TOKEN) ?? []) {
    if (/^[;&|()\n]/.test(token)) steps.push([]);
    else if (token[0] !== ">") steps.at(-1)?.push(token.replace(/^["']|["']$/g, ""));
  }
  return steps;
}

/** Longer than a real path, so that a line of many `cd`s can't grow one without end. */
const MAX_FOLDER_CHARS = 1024;

const within = (folder: string, name: string): string =>
  folder && !/^[/~$]/.test(name) ? `${folder.slice(-MAX_FOLDER_CHARS)}/${name}` : name;

/** The files that a command line prints. A script that a skill runs is not among them: its output is no instruction. */
function filesPrinted(command: string, workdir: unknown): string[] {
  let folder = typeof workdir === "string" ? workdir : "";
  return stepsOf(command).flatMap((words) => {
    const [program = "", first = "", script = ""] = words;
    if (program === "cd") folder = first.startsWith("..") ? first : within(folder, first);
    if (SHELL.test(program) && /^-\w*c$/.test(first)) return filesPrinted(script, folder);
    const reader = words.slice(0, 2).findIndex((word) => READER.test(word));
    const files = reader < 0 ? [] : words.slice(reader + 1).filter((word) => /^[^-].*[./]/.test(word));
    return files.map((file) => within(folder, file));
  });
}

/** The files whose text a call returns. */
export function filesRead(tool: string, args: Json): string[] {
  const path = tool === "read" ? pathOf(args) : undefined;
  const command = tool === "exec" ? args?.command : undefined;
  const files =
    typeof path === "string" ? [path] : typeof command === "string" ? filesPrinted(command, args.workdir) : [];
  return files.map((file) => file.replaceAll("\\", "/"));
}

export const isSkillFile = (file: string): boolean => SKILL_PAGE.test(file) || IN_SKILLS_FOLDER.test(file);

/** To be asked about a conversation's calls in order: a skill may be anywhere, and is known once its page was read. */
export function trackInstructions(): (tool: string, args: Json) => boolean {
  const folders = new Set<string>();
  return (tool, args) => {
    if (tool === "tool_search" || tool === "tool_describe") return true;
    if (tool === "exec" || tool === "tool_search_code") {
      if (typeof args?.code === "string") return IN_PROGRAM.test(args.code);
    }
    const files = filesRead(tool, args);
    for (const file of files) {
      const folder = SKILL_PAGE.test(file) && file.replace(/^[~.]|SKILL\.md$/gi, "");
      if (folder && /\w/.test(folder)) folders.add(folder);
    }
    return files.some((file) => isSkillFile(file) || [...folders].some((folder) => file.includes(folder)));
  };
}
