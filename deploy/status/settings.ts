import fs from "node:fs";
import type { Json } from "../../src/json.ts";
import { settingsFile } from "../../src/settings/file.ts";
import type { Check } from "./section.ts";
import { ok, problem, warning } from "./section.ts";

const loweredIn = (settings: Json): string[] =>
  Object.entries<Json>({ ...settings, "the whole guard": { mode: settings.mode } }).flatMap(([name, section]) =>
    section?.mode && section.mode !== "on" ? [`${name}: ${section.mode}`] : [],
  );

export const checkSettings: Check = ({ state, settings, settingsProblems }) => {
  const file = settingsFile(state);
  const modes = [
    ...loweredIn(settings),
    ...settings.agents.flatMap((entry) => loweredIn(entry).map((mode) => `${mode} for ${entry.match}`)),
  ];
  const remarks = settingsProblems.map((text) => problem(text));
  if (remarks.length === 0) remarks.push(ok(fs.existsSync(file) ? file : `the defaults (no ${file})`));
  if (modes.length > 0) remarks.push(warning(`not everything is on (${modes.join(", ")})`));
  const facts = { file, mode: settings.mode, problems: settingsProblems };
  return { name: "settings", title: "Settings", facts, remarks };
};
