// Reads the settings file, and keeps a private copy of its last good content for when it has a mistake.
import fs from "node:fs";
import path from "node:path";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import * as v from "valibot";
import type { Json } from "../json/json.ts";
import { type ParsedSettings, parseSettings, unusableSettings } from "../settings/parse.ts";
import { defaultSettings, type Settings, settingsSchema } from "../settings/schema.ts";
import { live } from "../system/live.ts";
import { messageOf, orNothing, unlessMissing } from "../util/errors.ts";
import { printable } from "../util/printable.ts";
import { lastGoodSettings } from "./kinds.ts";
import { isUninstalled } from "./uninstalled.ts";

const MAX_FILE_BYTES = 256 * 1024;

export interface LoadedSettings {
  settings: Settings;
  /** One line each: the file, the line and the cause. */
  problems: string[];
}

export const settingsFile = (state: string): string => path.join(state, "llm-stream-guard.json");

function readCopy(state: string): Json {
  const copy = orNothing(() => lastGoodSettings.read(state))?.settings;
  return v.is(settingsSchema, copy) ? copy : undefined;
}

function saveCopy(state: string, settings: Json): void {
  if (settings && JSON.stringify(settings) === JSON.stringify(readCopy(state))) return;
  // Removed first, so that a full disk leaves no copy and not an outdated one.
  lastGoodSettings.remove(state);
  if (settings) lastGoodSettings.write(state, { settings });
}

/** Returns nothing if there is no file. A broken link counts as a file that can't be read. */
function parseFile(file: string, lastGood: Json): ParsedSettings | undefined {
  try {
    if (!unlessMissing(() => fs.lstatSync(file))) return undefined;
    const stat = fs.statSync(file);
    if (!stat.isFile() || stat.size > MAX_FILE_BYTES) throw new Error("it must be a file of at most 256 KB");
    // The Encoding Standard's "decode": UTF-8, unless a byte order mark says UTF-16.
    return parseSettings(legacyHookDecode(fs.readFileSync(file)), lastGood);
  } catch (error) {
    return unusableSettings({ line: 0, cause: messageOf(error) }, undefined, lastGood);
  }
}

function described(file: string, parsed: ParsedSettings | undefined): LoadedSettings {
  const problems = (parsed?.problems ?? [])
    .toSorted((a, b) => Number(b.forcesObserve) - Number(a.forcesObserve))
    .map(({ line, cause, forcesObserve }) => {
      const effect = forcesObserve ? " (the guard only observes until this is mended)" : "";
      return printable(`${file}${line ? `, line ${line}` : ""}: ${cause}${effect}`);
    });
  return { settings: parsed?.settings ?? defaultSettings(), problems };
}

/** Never throws, and writes nothing. */
export const loadSettings = (state: string): LoadedSettings =>
  described(settingsFile(state), parseFile(settingsFile(state), readCopy(state)));

/**
 * Settings that follow their file, and read as `off` while the guard is uninstalled. Each change of the file that
 * leaves mistakes is reported once. Only a gateway should set `keepsCopy`.
 */
export function liveSettings(
  state: string,
  onProblems: (problems: string[]) => void,
  keepsCopy = false,
): () => Settings {
  const file = settingsFile(state);
  let settings = defaultSettings();
  const off: Settings = { ...settings, mode: "off" };
  /** Stands in for a copy that could not be stored. */
  let lastGood: Json;
  const refresh = live((follow) => {
    follow(file);
    const parsed = parseFile(file, readCopy(state) ?? lastGood);
    if (!parsed || parsed.good) {
      lastGood = parsed?.good;
      if (keepsCopy) orNothing(() => saveCopy(state, lastGood));
    }
    const loaded = described(file, parsed);
    // Set first, since `onProblems` may ask for the settings.
    settings = loaded.settings;
    if (loaded.problems.length > 0) onProblems(loaded.problems);
  });
  return () => {
    if (isUninstalled()) return off;
    refresh();
    return settings;
  };
}
