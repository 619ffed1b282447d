// The scripts that start OpenClaw.

import fs from "node:fs";
import path from "node:path";
import { isFile } from "../system/files.ts";
import { unlessMissing } from "../util/errors.ts";
import { readCommandLine } from "./command-line.ts";

/** Docker and the `openclaw` command run the first, and services the second. */
export const ENTRY_POINTS = ["openclaw.mjs", "dist/index.js"];

/** How `openclaw guard` names its own install to the command that it runs. */
export const CALLING_APP_VARIABLE = "LLM_STREAM_GUARD_CALLING_APP";

const ENTRY_SCRIPT = /(?:openclaw(?:\.mjs)?|dist[\\/](?:index|entry)\.m?js)$/;
/** The titles that a gateway takes, as the kernel shortens them. */
const GATEWAY_TITLE = /^openclaw(-gatew|$)/;

/** Goes by the name alone. */
export const namesEntry = (word: string): boolean => ENTRY_SCRIPT.test(word);

export const isInstall = (folder: string): boolean => isFile(path.join(folder, "openclaw.mjs"));

/** The install that holds a file, if one does. */
export function installAbove(file: string): string | undefined {
  const folder = path.dirname(file);
  return isInstall(folder) ? folder : folder === file ? undefined : installAbove(folder);
}

/** A program of someone else's may import OpenClaw as a library, and with it the guard. */
export function isOpenClawEntry(entry: string | undefined): boolean {
  const file = entry && (unlessMissing(() => fs.realpathSync(entry)) ?? entry);
  if (!file || !namesEntry(file)) return false;
  return path.basename(file) === "openclaw.mjs" || isInstall(path.join(file, "..", ".."));
}

export function looksLikeGateway(name: string, argv: string[]): boolean {
  const entry = argv.findIndex(namesEntry);
  return GATEWAY_TITLE.test(name) || (entry >= 0 && readCommandLine(argv.slice(entry + 1)).runsGateway);
}
