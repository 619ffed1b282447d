// Every `openclaw` command pays for this file, so it imports nothing.
export const HANDLER_VARIABLE = "OPENCLAW_ERROR_HANDLER";
/** Set for the handler and all that it starts, because a login shell may export the first variable again. */
export const IN_HANDLER_VARIABLE = "LLM_STREAM_GUARD_IN_HANDLER";

export const handlerFrom = (env: NodeJS.ProcessEnv): string | undefined =>
  (!env[IN_HANDLER_VARIABLE] && env[HANDLER_VARIABLE]?.trim()) || undefined;
