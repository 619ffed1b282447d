// Where `deploy --plugin` and `deploy --skill` put things.
import path from "node:path";
import { storePath } from "./folder.ts";

export const PLUGIN_ID = "llm-stream-guard";

export const pluginFolder = (state: string): string => path.join(state, "extensions", PLUGIN_ID);

export const skillFolder = (state: string): string => path.join(state, "skills", PLUGIN_ID);

export const toolsFolder = (state: string): string => storePath(state, "bin");
