// How the gateway's `exec` tool runs a command.
import type { Limit } from "../truncate/ends.ts";
import { COMMAND_LIMIT } from "../truncate/ends.ts";

/** What it sets: in the environment, or for a sandbox in the arguments of `docker exec`. */
export const SIGN_VARIABLE = "OPENCLAW_SHELL";
export const EXEC_SIGN = `${SIGN_VARIABLE}=exec`;

export const hasExecSign = (env: NodeJS.ProcessEnv): boolean => env[SIGN_VARIABLE] === "exec";

/** The gateway answers a terminal program's "where is the cursor?", and notes the mode of its arrow keys. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are escape sequences
export const TERMINAL_REQUESTS = /\x1b\[(?:\??6n|\?1[hl])/g;

/** What an unguarded gateway passes on of a command's output. The rest would never have reached the context. */
export const STOCK_COMMAND_BYTES = 64_000;

/** The gateway's "\n\n(Command exited with code 3)", and the CR that a terminal gives each line. */
export const ADDED_ON_THE_WAY: Limit = { bytes: 48 + COMMAND_LIMIT.lines, lines: 3 };

/** Current releases quote a command, after lines that restore the user's shell. */
const IN_EVAL = /\neval '(.*)'$/s;

/** The model's own command in the script that the shell was given. */
export const commandIn = (script: string): string => IN_EVAL.exec(script)?.[1]?.replaceAll("'\\''", "'") ?? script;
