import path from "node:path";
import { findWorkspace } from "../../src/openclaw/config.ts";
import { userPath } from "../../src/openclaw/paths.ts";
import { privateOutput } from "../../src/store/output.ts";
import type { OutputStore } from "../../src/store/output-quota.ts";
import type { Context } from "./context.ts";

const reserved = new Map<string, number>();

/** Where the settings now put tools' full logs. */
export function outputStore({ state, settings }: Pick<Context, "state" | "settings">): OutputStore {
  const { folder, ...limits } = settings().caps.logs;
  if (!folder) return { ...privateOutput(state, limits), reserved };
  const moved = folder.startsWith("~")
    ? userPath(folder, process.env)
    : path.resolve(findWorkspace(state, process.env), folder);
  return { ...limits, folder: moved, isByTool: true, reserved };
}
