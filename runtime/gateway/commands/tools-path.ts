import fs from "node:fs";
import path from "node:path";
import { toolsFolder } from "../../../src/store/folder.ts";

/**
 * Puts safe_exec and safe_read on the PATH of the agent's commands, last, where they shadow nothing. It is the
 * gateway's own PATH, because its shell snapshot overwrites a command's. `tools.exec.pathPrepend` is no way either:
 * on 2026.3.28 any `tools.exec` section grants `exec` to agents whose profile lacks it.
 */
export function offerTools(state: string): void {
  const folder = toolsFolder(state);
  const { PATH } = process.env;
  if (!PATH || PATH.split(path.delimiter).includes(folder) || !fs.existsSync(folder)) return;
  process.env.PATH = PATH + path.delimiter + folder;
}
