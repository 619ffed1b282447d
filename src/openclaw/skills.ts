import fs from "node:fs";
import path from "node:path";
import { filesRead, isMarkdown, isSkillFile } from "./instructions.ts";
import { userPath } from "./paths.ts";

/** A skill's files lie beside its page, or in a folder such as `references`. */
const BESIDE_PAGE = ["../SKILL.md", "../../SKILL.md"];

/** Whether a command prints only a skill's pages. What the request tier may have to leave whole can't be cut before it. */
export function printsSkill(command: string, cwd = ""): boolean {
  const names = filesRead("exec", { command });
  return (
    names.length > 0 &&
    names.every((name) => {
      const file = name.startsWith("~") ? userPath(name, process.env) : path.resolve(cwd, name);
      return (
        isSkillFile(file) || (isMarkdown(file) && BESIDE_PAGE.some((page) => fs.existsSync(path.resolve(file, page))))
      );
    })
  );
}
