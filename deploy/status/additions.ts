// What `deploy --plugin` and `deploy --skill` added.
import { pluginFolder, skillFolder } from "../../src/openclaw/paths.ts";
import { obstacleInConfig } from "../../src/openclaw/plugin.ts";
import { toolsFolder } from "../../src/store/folder.ts";
import { stateOfCopy } from "../bundle.ts";
import { pluginBundle } from "../plugin/plugin.ts";
import { hasSkill, isOwnersSkill, skillBundle, toolsBundle } from "../skill.ts";
import type { Check, Deployment, Remark } from "./section.ts";
import { info, ok, problem } from "./section.ts";

export function examinePlugin(state: string): Deployment["plugin"] {
  const files = stateOfCopy(pluginFolder(state), pluginBundle());
  const obstacle = files === "missing" ? undefined : obstacleInConfig(state);
  return { files, obstacle, isGuarding: files === "current" && !obstacle };
}

export const checkPlugin: Check = ({ state, plugin: { files, obstacle } }) => {
  const next = "llm-stream-guard deploy --plugin";
  function remark(): Remark {
    if (files === "missing") return info(`not deployed, so an update will remove the guard (${next})`);
    if (obstacle)
      return problem(`the gateway won't start it: in openclaw.json, ${obstacle}`, `Change that, or run: ${next}`);
    const folder = pluginFolder(state);
    return files === "current" ? ok(`${folder}: enabled, current`) : problem(`${folder}: outdated`, `Run: ${next}`);
  }
  const facts = { files, enabled: files !== "missing" && !obstacle };
  return { name: "plugin", title: "Plugin", facts, remarks: [remark()] };
};

export const checkSkill: Check = ({ state }) => {
  const isCurrent =
    stateOfCopy(toolsFolder(state), toolsBundle()) === "current" &&
    (isOwnersSkill(state) || stateOfCopy(skillFolder(state), skillBundle()) === "current");
  const facts = isCurrent ? "current" : hasSkill(state) ? "outdated" : "missing";
  const text = `the skill, safe_exec and safe_read: ${facts}`;
  const remark = isCurrent ? ok(text) : problem(text, "Run: llm-stream-guard deploy --skill");
  return { name: "skill", title: "Skill", facts, remarks: facts === "missing" ? [] : [remark] };
};
