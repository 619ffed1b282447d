import fs from "node:fs";
import { type Json, tryParse } from "../json/json.ts";
import { replaceFile } from "../system/atomic.ts";
import { codeOf } from "../util/errors.ts";
import { isUninstalled } from "./uninstalled.ts";

/** What no second try would mend. A file that root has left among a user's is the likely case. */
const UNUSABLE = ["ENOENT", "ENOTDIR", "EISDIR", "ELOOP", "EACCES"];

/** One of the store's JSON files. One that is damaged reads as missing, so that it can't take the others with it. */
export function readRecord(file: string): Json {
  try {
    const record = tryParse(fs.readFileSync(file, "utf8"));
    return record?.version === 1 ? record : undefined;
  } catch (error) {
    if (UNUSABLE.includes(codeOf(error) ?? "")) return undefined;
    throw error;
  }
}

export function writeRecord(file: string, record: object): void {
  if (!isUninstalled()) replaceFile(file, JSON.stringify({ version: 1, ...record }));
}
