import fs from "node:fs";
import path from "node:path";

/** What the guard stores may hold a command's output, so only its owner may read it. */
export const PRIVATE_FILE = 0o600;
export const PRIVATE_FOLDER = 0o700;

export const storePath = (state: string, ...names: string[]): string => path.join(state, "llm-stream-guard", ...names);

/** Makes the store, or a folder in it, and returns its path. */
export function makeStoreFolder(state: string, ...names: string[]): string {
  const folder = storePath(state, ...names);
  fs.mkdirSync(folder, { recursive: true, mode: PRIVATE_FOLDER });
  return folder;
}

/** Where `deploy --skill` puts safe_exec and safe_read. */
export const toolsFolder = (state: string): string => storePath(state, "bin");
