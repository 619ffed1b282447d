import fs from "node:fs";
import path from "node:path";
import { PRIVATE_FILE } from "./folder.ts";

/** Readers see the old text or the new. The usual libraries for this add signal listeners to the gateway. */
export function replaceFile(file: string, text: string): void {
  const draft = path.join(path.dirname(file), `.draft-${process.pid}`);
  try {
    fs.writeFileSync(draft, text, { mode: PRIVATE_FILE });
    fs.renameSync(draft, file);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}
