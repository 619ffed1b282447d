// Atomic writes: a reader sees the old content or the new. write-file-atomic would add signal listeners to the gateway.

import fs from "node:fs";
import path from "node:path";
import { namesIn } from "./files.ts";
import { startOf } from "./identity.ts";

const STAGED = /^\..*\.(\d+)\.staged$/;

interface Staging {
  /** The folder for the temporary file, if not the target's own. */
  folder?: string;
  /** Calls fsync, so that the content outlasts a power cut. It blocks for as long as the disk takes. */
  flush?: boolean;
  /** Gives the temporary file its owner and mode. Until then it is private. */
  prepare?(staged: string): void;
}

/** Writes the content to a temporary file, and returns the step that puts it in place. */
export function stageFile(file: string, content: Uint8Array | string, staging: Staging = {}): () => void {
  const { folder, flush, prepare } = staging;
  const staged = path.join(folder ?? path.dirname(file), `.${path.basename(file)}.${process.pid}.staged`);
  function orClear(step: () => void): void {
    try {
      step();
    } catch (error) {
      fs.rmSync(staged, { force: true });
      throw error;
    }
  }
  orClear(() => {
    fs.writeFileSync(staged, content, { mode: 0o600, flush });
    prepare?.(staged);
  });
  return () => orClear(() => fs.renameSync(staged, file));
}

export const replaceFile = (file: string, text: string): void => stageFile(file, text)();

/** Removes the temporary files of this process, and of processes that have died. */
export function clearStaged(folder: string): void {
  for (const name of namesIn(folder)) {
    const pid = Number(STAGED.exec(name)?.[1]);
    if (pid === process.pid || (pid && !startOf(pid))) fs.rmSync(path.join(folder, name), { force: true });
  }
}
