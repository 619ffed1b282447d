import fs from "node:fs";
import path from "node:path";
import { makeFolder, stageEdit } from "./files.ts";

const BACKUPS_PER_FILE = 5;

/** Keeps `content` in `folder` as `NAME.TIME.bak`, and removes the oldest backups of that name. */
export function backUp(folder: string, name: string, content: Uint8Array | string, isPrivate = false): void {
  const prefix = `${name.replaceAll("/", "-")}.`;
  const file = path.join(folder, `${prefix}${new Date().toISOString().replaceAll(":", "-")}.bak`);
  makeFolder(folder, isPrivate ? 0o700 : 0o755);
  stageEdit(file, content, { mode: isPrivate ? 0o600 : 0o644, scratch: path.dirname(folder) })();
  const all = fs.readdirSync(folder).filter((other) => other.startsWith(prefix));
  for (const old of all.sort().slice(0, -BACKUPS_PER_FILE)) fs.rmSync(path.join(folder, old), { force: true });
}
