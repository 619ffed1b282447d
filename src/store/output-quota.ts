import fs from "node:fs";
import path from "node:path";
import { unlessMissing } from "../errors.ts";
import type { OutputLimits } from "../settings/output-limits.ts";

/** Every new file lists the folder, which at this size takes some 10 ms. */
const MAX_FILES = 2000;
const DAY_MS = 86_400_000;

/** A moved store may share its folder, so only files named like this are ever removed. */
const OWN_NAME = /^[\w-]+-[0-9a-f]{16}\.(?:log|txt)$/;

function ownFiles(folder: string, isByTool = false): string[] {
  return (unlessMissing(() => fs.readdirSync(folder, { withFileTypes: true })) ?? []).flatMap((entry) => {
    if (isByTool && entry.isDirectory()) return ownFiles(path.join(folder, entry.name));
    return OWN_NAME.test(entry.name) ? [path.join(folder, entry.name)] : [];
  });
}

export interface OutputStore extends OutputLimits {
  folder: string;
  /** Gives each prefix a folder of its own. The quota is for all of them together. */
  isByTool?: boolean;
  /** The sizes that open logs have made room for. Logs that grow side by side must share this, or they share that room. */
  reserved?: Map<string, number>;
}

/** Removes what has expired, and then the oldest files, until the quota has room for `coming` at its full size. */
export function sweepOutput(store: OutputStore, coming?: { file: string; bytes: number }): void {
  const files = ownFiles(store.folder, store.isByTool)
    .flatMap((file) => {
      const stat = file === coming?.file ? undefined : fs.lstatSync(file, { throwIfNoEntry: false });
      if (!stat?.isFile()) return [];
      return [{ file, size: Math.max(stat.size, store.reserved?.get(file) ?? 0), changed: stat.mtimeMs }];
    })
    .sort((a, b) => b.changed - a.changed);
  const oldest = Date.now() - store.keepDays * DAY_MS;
  let total = coming?.bytes ?? 0;
  files.forEach(({ file, size, changed }, newer) => {
    total += size;
    if (total > store.maxTotalBytes || changed < oldest || newer + 1 >= MAX_FILES) fs.rmSync(file, { force: true });
  });
}
