import fs from "node:fs";
import { settingsFile } from "../../src/settings/file.ts";
import type { Check } from "./section.ts";
import { ok, problem, warning } from "./section.ts";

export const checkSettings: Check = ({ state, settings, settingsProblems }) => {
  const file = settingsFile(state);
  const modes = Object.entries({ ...settings, "the whole guard": { mode: settings.mode } }).flatMap(
    ([name, section]) =>
      typeof section === "object" && "mode" in section && section.mode !== "on" ? [`${name}: ${section.mode}`] : [],
  );
  const remarks = settingsProblems.map((text) => problem(text));
  if (remarks.length === 0) remarks.push(ok(fs.existsSync(file) ? file : `the defaults (no ${file})`));
  if (modes.length > 0) remarks.push(warning(`not everything is on (${modes.join(", ")})`));
  const facts = { file, mode: settings.mode, problems: settingsProblems };
  return { name: "settings", title: "Settings", facts, remarks };
};
