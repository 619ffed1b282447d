import fs from "node:fs";
import path from "node:path";
import { toolsFolder } from "../../../src/store/folder.ts";

/**
 * Appends the folder of safe_exec and safe_read to the PATH of the agent's commands. This edits the gateway's own PATH,
 * because OpenClaw's shell snapshot overwrites a command's. Setting `tools.exec.pathPrepend` would be unsafe:
 * on 2026.3.28 any `tools.exec` section grants `exec` to agents whose profile lacks it.
 */
export function offerTools(state: string): void {
  const folder = toolsFolder(state);
  const { PATH } = process.env;
  if (!PATH || PATH.split(path.delimiter).includes(folder) || !fs.existsSync(folder)) return;
  process.env.PATH = PATH + path.delimiter + folder;
}
