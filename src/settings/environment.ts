// Every `openclaw` command loads this file, so it stays small.
import type { Mode } from "../util/mode.ts";

export const HANDLER_VARIABLE = "OPENCLAW_ERROR_HANDLER";
/** Keeps the handler from calling itself. Unsetting HANDLER_VARIABLE is not enough: a login shell may export it again. */
export const IN_HANDLER_VARIABLE = "LLM_STREAM_GUARD_IN_HANDLER";

export const handlerFrom = (env: NodeJS.ProcessEnv): string | undefined =>
  (!env[IN_HANDLER_VARIABLE] && env[HANDLER_VARIABLE]?.trim()) || undefined;

const MODE_VARIABLE = "LLM_STREAM_GUARD";

/** Someone who sets the variable wants less guarding, so a value that is not understood means `observe`. */
export function modeFromEnv(env: NodeJS.ProcessEnv): Mode {
  const value = env[MODE_VARIABLE]?.trim().toLowerCase() ?? "";
  if (["", "on", "1", "true", "yes"].includes(value)) return "on";
  return ["off", "0", "false", "no"].includes(value) ? "off" : "observe";
}
