// What the gateway loads from STATE/extensions/llm-stream-guard/.
import fs from "node:fs";
import path from "node:path";
import { messageOf } from "../../src/errors.ts";
import { readCommandLine } from "../../src/openclaw/command-line.ts";
import { findState } from "../../src/openclaw/paths.ts";
import { PLUGIN_ID, pluginFolder } from "../../src/store/deployed.ts";
import { warn } from "../context/warn.ts";
import { install } from "./install.ts";

function installAbove(file: string): string {
  const folder = path.dirname(file);
  if (fs.existsSync(path.join(folder, "openclaw.mjs"))) return folder;
  if (folder === file) throw new Error("the program that is running is in no OpenClaw install");
  return installAbove(folder);
}

export default {
  id: PLUGIN_ID,
  name: "LLM Stream Guard",
  // Called several times a start, each time from a fresh copy in a temporary folder, which says nothing of the
  // install and may soon be gone.
  register(): void {
    try {
      const state = findState(process.env, readCommandLine(process.argv.slice(2)).profile);
      const app = installAbove(fs.realpathSync(process.argv[1] ?? ""));
      install({ app, folder: pluginFolder(state), loader: "plugin" });
    } catch (error) {
      warn(`the plugin failed, and the gateway goes on without it: ${messageOf(error)}`);
    }
  },
};
