import fs from "node:fs";
import { settingsFile } from "../../src/settings/file.ts";
import type { Check, Remark } from "./section.ts";

export const checkSettings: Check = ({ state, settings, settingsProblems }) => {
  const file = settingsFile(state);
  const modes = Object.entries({ ...settings, "the whole guard": { mode: settings.mode } }).flatMap(
    ([name, section]) =>
      typeof section === "object" && "mode" in section && section.mode !== "on" ? [`${name}: ${section.mode}`] : [],
  );
  const remarks: Remark[] = settingsProblems.map((text) => ({ level: "problem", text }));
  if (remarks.length === 0)
    remarks.push({ level: "ok", text: fs.existsSync(file) ? file : `the defaults (no ${file})` });
  if (modes.length > 0) remarks.push({ level: "warning", text: `not everything is on (${modes.join(", ")})` });
  return {
    name: "settings",
    title: "Settings",
    facts: { file, mode: settings.mode, problems: settingsProblems },
    remarks,
  };
};
