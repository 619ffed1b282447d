import fs from "node:fs";
import path from "node:path";
import { live } from "../system/live.ts";
import { messageOf, unlessMissing } from "../util/errors.ts";
import { printable } from "../util/printable.ts";
import { parseSettings } from "./parse.ts";
import { defaultSettings, type Settings } from "./schema.ts";

const MAX_FILE_BYTES = 256 * 1024;

export interface LoadedSettings {
  settings: Settings;
  /** One line each: the file, the line and the cause. */
  problems: string[];
}

export const settingsFile = (state: string): string => path.join(state, "llm-stream-guard.json");

/** Never throws. `fallback` stands in for a file of which nothing can be used. */
export function loadSettings(state: string, fallback: Settings = defaultSettings()): LoadedSettings {
  const file = settingsFile(state);
  try {
    const stat = unlessMissing(() => fs.statSync(file));
    if (!stat) return { settings: defaultSettings(), problems: [] };
    if (!stat.isFile() || stat.size > MAX_FILE_BYTES) throw new Error("it must be a file of at most 256 KB");
    const { settings = fallback, problems } = parseSettings(fs.readFileSync(file, "utf8"));
    return { settings, problems: problems.map(({ line, cause }) => printable(`${file}, line ${line}: ${cause}`)) };
  } catch (error) {
    return { settings: fallback, problems: [printable(`${file}: ${messageOf(error)}`)] };
  }
}

/** Settings that follow their file. A half-saved file keeps the last good ones, and is reported once. */
export function liveSettings(state: string, onProblems: (problems: string[]) => void): () => Settings {
  let settings = defaultSettings();
  const refresh = live((follow) => {
    follow(settingsFile(state));
    const loaded = loadSettings(state, settings);
    settings = loaded.settings;
    // Whoever is told may ask for the settings.
    if (loaded.problems.length > 0) onProblems(loaded.problems);
  });
  return () => {
    refresh();
    return settings;
  };
}
