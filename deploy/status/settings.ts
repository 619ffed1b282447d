import fs from "node:fs";
import type { Json } from "../../src/json/json.ts";
import { readGatewayConfig } from "../../src/openclaw/config.ts";
import { agentIds } from "../../src/openclaw/workspaces.ts";
import { entryOfAgent, type Settings } from "../../src/settings/schema.ts";
import { settingsFile } from "../../src/store/settings.ts";
import type { Check, Remark } from "./section.ts";
import { ok, problem, warning } from "./section.ts";

const modesNotOn = (settings: Json): string[] =>
  Object.entries<Json>({ ...settings, "the whole guard": { mode: settings.mode } }).flatMap(([name, section]) =>
    section?.mode && section.mode !== "on" ? [`${name}: ${section.mode}`] : [],
  );

/** Warns of an entry in `agents` that has no effect: its id is misspelt, or an earlier entry matches first. */
function unusedAgentEntries(state: string, settings: Settings): Remark[] {
  const ids = agentIds(readGatewayConfig(state, process.env));
  const next = `The first entry that matches counts, and the agents in openclaw.json are: ${ids.join(", ")}`;
  return settings.agents
    .filter((entry) => !ids.some((id) => entryOfAgent(settings, id) === entry))
    .map(({ match }) => warning(`the entry of agents for ${JSON.stringify(match)} counts for no agent`, next));
}

export const checkSettings: Check = ({ state, settings, settingsProblems }) => {
  const file = settingsFile(state);
  const modes = [
    ...modesNotOn(settings),
    ...settings.agents.flatMap((entry) => modesNotOn(entry).map((mode) => `${mode} for ${entry.match}`)),
  ];
  const remarks = settingsProblems.map((text) =>
    problem(text, "Mend that in the file. A running gateway reads it again by itself."),
  );
  if (remarks.length === 0) remarks.push(ok(fs.existsSync(file) ? file : `the defaults (no ${file})`));
  if (modes.length > 0)
    remarks.push(
      warning(`not everything is on (${modes.join(", ")})`, `If that is not meant, set the mode to "on" in ${file}`),
    );
  remarks.push(...unusedAgentEntries(state, settings));
  const facts = { file, mode: settings.mode, problems: settingsProblems };
  return { name: "settings", title: "Settings", facts, remarks };
};
