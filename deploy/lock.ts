import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { tryParse } from "../src/json/json.ts";
import { clearStaged } from "../src/system/atomic.ts";
import { readIfThere } from "../src/system/files.ts";
import { isAlive, ownIdentity } from "../src/system/identity.ts";
import { codeOf } from "../src/util/errors.ts";
import { shellWord } from "../src/util/printable.ts";
import { makeFolder, removeIfEmpty } from "./files.ts";
import { Refusal } from "./refusal.ts";

const LOCK_WAIT_MS = 30_000;
/** An empty lock file is still being written. After this long, its writer has died. */
const EMPTY_LOCK_MS = 2000;

function isStale(file: string): boolean {
  const holder = tryParse(readIfThere(file)?.toString() ?? "");
  if (holder) return !isAlive(holder);
  return Date.now() - (fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? Date.now()) > EMPTY_LOCK_MS;
}

function tryLock(file: string, mode: number): boolean {
  try {
    makeFolder(path.dirname(file), mode);
    fs.writeFileSync(file, JSON.stringify(ownIdentity()), { flag: "wx" });
    return true;
  } catch (error) {
    // An uninstall that held the lock has just removed the folder.
    if (codeOf(error) === "ENOENT") return false;
    if (codeOf(error) !== "EEXIST" || isStale(file)) fs.rmSync(file, { force: true });
    if (codeOf(error) === "EEXIST") return false;
    removeIfEmpty(path.dirname(file));
    throw error;
  }
}

const lockFile = (folder: string): string => path.join(folder, "deploy.lock");

/** Runs `work` while no other deploy or uninstall is at work in `folder`, which is made with `mode` if need be. */
export async function exclusively<T>(folder: string, mode: number, work: () => T): Promise<T> {
  const file = lockFile(folder);
  for (const deadline = Date.now() + LOCK_WAIT_MS; !tryLock(file, mode); await sleep(50)) {
    if (Date.now() > deadline) {
      const next = `Let it finish. If none is running: rm ${shellWord(file)}`;
      throw new Refusal("Another deploy or uninstall is at work.", next);
    }
  }
  try {
    clearStaged(folder);
    return work();
  } finally {
    clearStaged(folder);
    fs.rmSync(file, { force: true });
    removeIfEmpty(folder);
  }
}

/** Removes the lock of a deploy that was killed before it had changed anything. */
export async function clearLock(folder: string, mode: number): Promise<void> {
  if (fs.existsSync(lockFile(folder))) await exclusively(folder, mode, () => {});
}
