// What the gateway loads from STATE/extensions/llm-stream-guard/.
import fs from "node:fs";
import { messageOf } from "../../src/errors.ts";
import { readCommandLine } from "../../src/openclaw/command-line.ts";
import { installAbove } from "../../src/openclaw/entry.ts";
import { findState, PLUGIN_ID, pluginFolder } from "../../src/openclaw/paths.ts";
import { warn } from "../context/faults.ts";
import { install } from "./install.ts";

export default {
  id: PLUGIN_ID,
  name: "LLM Stream Guard",
  // Called several times a start, each time from a fresh copy in a temporary folder, which says nothing of the
  // install and may soon be gone.
  register(): void {
    try {
      const state = findState(process.env, readCommandLine(process.argv.slice(2)).profile);
      const app = installAbove(fs.realpathSync(process.argv[1] ?? ""));
      if (!app) throw new Error("the program that is running is in no OpenClaw install");
      install({ app, folder: pluginFolder(state), loader: "plugin" });
    } catch (error) {
      warn(`the plugin failed, and the gateway goes on without it: ${messageOf(error)}`);
    }
  },
};
