// Changing files so that a kill or a full disk leaves each one as it was, or whole.
import fs from "node:fs";
import path from "node:path";
import { stageFile } from "../src/system/atomic.ts";
import { codeOf, unlessMissing } from "../src/util/errors.ts";

/** When root writes among another user's files, that user gets the file, and so can still update and remove it. */
function handTo({ uid, gid }: fs.Stats, file: string): void {
  if (process.getuid?.() === 0) fs.chownSync(file, uid, gid);
}

/** Makes a folder and its parents, with `mode` whatever the umask. */
export function makeFolder(folder: string, mode: number): void {
  if (fs.existsSync(folder)) return;
  makeFolder(path.dirname(folder), mode);
  fs.mkdirSync(folder, { recursive: true });
  fs.chmodSync(folder, mode);
  handTo(fs.statSync(path.dirname(folder)), folder);
}

interface EditOptions {
  /** Without it, a file that exists keeps its mode. */
  mode?: number;
  /** The folder for the temporary file, if not the target's own. */
  scratch?: string;
}

/**
 * Stages a change to one of the owner's files, which keeps its owner and any link to it. It becomes a new file,
 * because pnpm hard-links the old one into a store that other installs share.
 */
export function stageEdit(link: string, content: Uint8Array | string, { mode, scratch }: EditOptions = {}): () => void {
  const file = unlessMissing(() => fs.realpathSync(link)) ?? link;
  const old = fs.statSync(file, { throwIfNoEntry: false });
  const parent = fs.statSync(path.dirname(file));
  function prepare(staged: string): void {
    handTo(old ?? parent, staged);
    fs.chmodSync(staged, mode ?? old?.mode ?? 0o644);
  }
  const folder = scratch && fs.statSync(scratch).dev === parent.dev ? scratch : undefined;
  return stageFile(file, content, { folder, flush: true, prepare });
}

export function removeIfEmpty(folder: string): void {
  if (unlessMissing(() => fs.readdirSync(folder))?.length === 0) fs.rmdirSync(folder);
}

/** Why a folder can't be written, as an error code. One that doesn't exist yet is up to its parent. */
export function obstacleTo(folder: string): string | undefined {
  try {
    fs.accessSync(folder, fs.constants.W_OK);
    return undefined;
  } catch (error) {
    return codeOf(error) === "ENOENT" ? obstacleTo(path.dirname(folder)) : codeOf(error);
  }
}
