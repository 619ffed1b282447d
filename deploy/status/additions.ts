// What `deploy --plugin` and `deploy --skill` added.
import { pluginFolder, skillFolder, toolsFolder } from "../../src/store/deployed.ts";
import { stateOfCopy } from "../bundle.ts";
import { obstacleInConfig } from "../plugin/config.ts";
import { pluginBundle } from "../plugin/plugin.ts";
import { hasSkill, isOwnersSkill, skillBundle, toolsBundle } from "../skill.ts";
import type { Check, Deployment, Remark } from "./section.ts";

export function examinePlugin(state: string): Deployment["plugin"] {
  const files = stateOfCopy(pluginFolder(state), pluginBundle());
  const obstacle = files === "missing" ? undefined : obstacleInConfig(state);
  return { files, obstacle, isGuarding: files === "current" && !obstacle };
}

export const checkPlugin: Check = ({ state, plugin: { files, obstacle, isGuarding } }) => {
  const next = "llm-stream-guard deploy --plugin";
  let remark: Remark = { level: "ok", text: `${pluginFolder(state)}: enabled, current` };
  if (files === "missing")
    remark = { level: "info", text: `not deployed, so an update will remove the guard (${next})` };
  else if (obstacle) {
    remark = {
      level: "problem",
      text: `the gateway won't start it: in openclaw.json, ${obstacle}`,
      next: `Change that, or run: ${next}`,
    };
  } else if (!isGuarding) remark = { level: "problem", text: `${pluginFolder(state)}: outdated`, next: `Run: ${next}` };
  return {
    name: "plugin",
    title: "Plugin",
    facts: { files, enabled: files !== "missing" && !obstacle },
    remarks: [remark],
  };
};

export const checkSkill: Check = ({ state }) => {
  const isCurrent =
    stateOfCopy(toolsFolder(state), toolsBundle()) === "current" &&
    (isOwnersSkill(state) || stateOfCopy(skillFolder(state), skillBundle()) === "current");
  const facts = isCurrent ? "current" : hasSkill(state) ? "outdated" : "missing";
  const text = `the skill, safe_exec and safe_read: ${facts}`;
  const remark: Remark = isCurrent
    ? { level: "ok", text }
    : { level: "problem", text, next: "Run: llm-stream-guard deploy --skill" };
  return { name: "skill", title: "Skill", facts, remarks: facts === "missing" ? [] : [remark] };
};
