import type { Mode } from "../mode.ts";

const MODE_VARIABLE = "LLM_STREAM_GUARD";

/** Someone who sets the variable wants less guarding, so a value that is not understood means `observe`. */
export function modeFromEnv(env: NodeJS.ProcessEnv): Mode {
  const value = env[MODE_VARIABLE]?.trim().toLowerCase() ?? "";
  if (["", "on", "1", "true", "yes"].includes(value)) return "on";
  return ["off", "0", "false", "no"].includes(value) ? "off" : "observe";
}
