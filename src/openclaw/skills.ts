import fs from "node:fs";
import path from "node:path";
import { commandIn } from "./exec.ts";
import { filesRead, isSkillFile } from "./instructions.ts";
import { userPath } from "./paths.ts";

/** A skill's files lie beside its page, or in a folder such as `references`. */
const BESIDE_PAGE = ["../SKILL.md", "../../SKILL.md"];

/** Whether a command prints a skill's own file. What the request tier may have to leave whole can't be cut before it. */
export function printsSkill(script: string, cwd = ""): boolean {
  const command = commandIn(script);
  return filesRead("exec", { command }).some((name) => {
    const file = name.startsWith("~") ? userPath(name, process.env) : path.resolve(cwd, name);
    const isMarkdown = file.endsWith(".md");
    return isSkillFile(file) || (isMarkdown && BESIDE_PAGE.some((page) => fs.existsSync(path.resolve(file, page))));
  });
}
