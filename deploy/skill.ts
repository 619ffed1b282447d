// The skill, and the two commands that it teaches, for all of a gateway's agents.
import fs from "node:fs";
import path from "node:path";
import { skillFolder } from "../src/openclaw/paths.ts";
import { toolsFolder } from "../src/store/folder.ts";
import { type Bundle, bundleOf, copying, packagePath, runtimeBundle } from "./bundle.ts";
import { type Change, removal } from "./change.ts";

/** This file marks a skill folder that `deploy` made. A folder without it is the owner's, and is left alone. */
const OWN_MARK = ".deployed";

export const skillBundle = (): Bundle =>
  new Map([
    [OWN_MARK, Buffer.from('{"version":1}\n')],
    ...bundleOf(packagePath("skill"), "skill"),
    ["SKILL.md", fs.readFileSync(packagePath("SKILL.md"))],
  ]);

export function toolsBundle(): Bundle {
  const tools = [...runtimeBundle()].filter(([name]) => name.startsWith("safe_"));
  return new Map([
    // Node takes the module type of a file with no extension from the nearest package.json.
    ["package.json", Buffer.from('{"type":"commonjs"}\n')],
    ...tools.map(([name, content]) => [name.replace(/^(safe_exec|safe_read)\.cjs$/, "$1"), content] as const),
  ]);
}

export const hasSkill = (state: string): boolean =>
  fs.existsSync(toolsFolder(state)) || fs.existsSync(path.join(skillFolder(state), OWN_MARK));

export const isOwnersSkill = (state: string): boolean =>
  fs.existsSync(path.join(skillFolder(state), "SKILL.md")) && !fs.existsSync(path.join(skillFolder(state), OWN_MARK));

export const planSkill = (state: string): Change[] => [
  ...copying("safe_exec and safe_read", toolsFolder(state), toolsBundle()),
  ...(isOwnersSkill(state) ? [] : copying("the skill", skillFolder(state), skillBundle())),
];

export const planSkillRemoval = (state: string): Change[] => [
  ...(hasSkill(state) && !isOwnersSkill(state) ? removal(skillFolder(state), "the skill", true) : []),
  ...removal(toolsFolder(state), "safe_exec and safe_read"),
];
