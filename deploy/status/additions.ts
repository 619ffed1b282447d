// Checks the plugin and the skill, which `deploy --plugin` and `deploy --skill` add.
import { PLUGIN_ID, skillFolder } from "../../src/openclaw/paths.ts";
import { isPluginDisabled, lacksAllowList, obstacleInConfig } from "../../src/openclaw/plugin.ts";
import { findPlugin } from "../../src/openclaw/plugin-place.ts";
import { toolsFolder } from "../../src/store/folder.ts";
import { stateOfCopy } from "../bundle.ts";
import { AUDIT_FINDING, AUDIT_REMEDY, pluginBundle, pluginRefresh } from "../plugin/plugin.ts";
import { hasSkill, isOwnersSkill, skillBundle, toolsBundle } from "../skill.ts";
import { hasBlock } from "./install.ts";
import type { Check, Deployment, Remark } from "./section.ts";
import { info, ok, problem, warning } from "./section.ts";

export function inspectPlugin(state: string): Deployment["plugin"] {
  const place = findPlugin(state);
  const files = stateOfCopy(place.folder, pluginBundle());
  const obstacle = files === "missing" ? undefined : obstacleInConfig(state);
  const isDisabled = files !== "missing" && isPluginDisabled(state);
  return { ...place, files, obstacle, isDisabled, isGuarding: files === "current" && !obstacle };
}

/** The owner has disabled the plugin, and nothing else loads the guard. */
export const isSwitchedOff = ({ plugin, install, gateways }: Deployment): boolean =>
  plugin.isDisabled && !(install && hasBlock(install)) && gateways.every(({ runtime }) => runtime.loader === "plugin");

function checkDisabled(deployment: Deployment): Remark[] {
  const { gateways, restartCommand, openclawCommand } = deployment;
  const enable = `${openclawCommand} plugins enable ${PLUGIN_ID}`;
  if (!isSwitchedOff(deployment)) {
    const next = `To switch the guard off, set mode to "off" in its settings. To have the plugin back, run: ${enable}`;
    return [problem("it is disabled, but the block still loads the guard, until the next update", next)];
  }
  const lingering = gateways.filter(({ mode }) => mode !== "off");
  return [
    problem("it is disabled, so the guard is off", `To switch it on, run: ${enable}`),
    ...lingering.map(({ pid }) => warning(`PID ${pid} has not unloaded it yet`, `Run: ${restartCommand}`)),
  ];
}

export const checkPlugin: Check = (deployment) => {
  const { state, plugin } = deployment;
  const { folder, files, obstacle } = plugin;
  const next = "llm-stream-guard deploy --plugin";
  function remarks(): Remark[] {
    if (files === "missing") return [info(`not deployed, so an update will remove the guard (${next})`)];
    if (plugin.isDisabled) return checkDisabled(deployment);
    if (obstacle)
      return [problem(`the gateway won't start it: in openclaw.json, ${obstacle}`, `Change that, or run: ${next}`)];
    return [
      files === "current"
        ? ok(`${folder}: enabled, current`)
        : problem(`${folder}: outdated`, pluginRefresh(plugin, deployment.openclawCommand)),
      ...(lacksAllowList(state) ? [info(AUDIT_FINDING, AUDIT_REMEDY)] : []),
    ];
  }
  const facts = { files, enabled: files !== "missing" && !obstacle, folder };
  return { name: "plugin", title: "Plugin", facts, remarks: remarks() };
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
