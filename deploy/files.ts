// Changing files so that a kill or a full disk leaves each one as it was, or whole.
import fs from "node:fs";
import path from "node:path";
import { codeOf, unlessMissing } from "../src/errors.ts";
import { namesIn } from "../src/system/files.ts";

const STAGED = /^\..*\.\d+\.staged$/;

export const readIfThere = (file: string): Buffer | undefined => unlessMissing(() => fs.readFileSync(file));

/** What root makes for another user stays theirs, so that they can still update and remove it. */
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

interface Staging {
  /** Without it, a file that exists keeps its mode. */
  mode?: number;
  /** Where the content waits, if not beside the file. */
  scratch?: string;
}

/**
 * Writes the new content aside, and returns the step that puts it in place. It is a new file, because pnpm
 * hard-links the old one into a store that other installs share.
 */
export function stageFile(link: string, content: Uint8Array | string, { mode, scratch }: Staging = {}): () => void {
  const file = unlessMissing(() => fs.realpathSync(link)) ?? link;
  const old = fs.statSync(file, { throwIfNoEntry: false });
  const parent = fs.statSync(path.dirname(file));
  const folder = scratch && fs.statSync(scratch).dev === parent.dev ? scratch : path.dirname(file);
  const staged = path.join(folder, `.${path.basename(file)}.${process.pid}.staged`);
  try {
    fs.writeFileSync(staged, content, { mode: 0o600, flush: true });
    handTo(old ?? parent, staged);
    fs.chmodSync(staged, mode ?? old?.mode ?? 0o644);
  } catch (error) {
    fs.rmSync(staged, { force: true });
    throw error;
  }
  return () => fs.renameSync(staged, file);
}

export const replaceFile = (file: string, content: Uint8Array | string, staging?: Staging): void =>
  stageFile(file, content, staging)();

/** Removes what a run that was killed had staged. */
export function clearStaged(folder: string): void {
  for (const name of namesIn(folder)) {
    if (STAGED.test(name)) fs.rmSync(path.join(folder, name), { force: true });
  }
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
