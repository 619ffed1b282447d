// The mark: an environment variable by which the watchdog recognises the agent's commands and their descendants.
import { createHash, randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { SIGN_VARIABLE } from "../openclaw/exec.ts";
import { COMMAND_SIGNS } from "../openclaw/harnesses.ts";

export const MARK_VARIABLE = "LLM_STREAM_GUARD_MARK";
/** Set for Codex and the Claude CLI, whose children all inherit it. Only those with one of COMMAND_SIGNS are commands. */
export const HARNESS_VARIABLE = "LLM_STREAM_GUARD_HARNESS";

export interface Mark {
  stateId: string;
  /** Unique, and safe as a file's name. */
  commandId: string;
  /** It came from HARNESS_VARIABLE, and so is the same for all commands of that program. */
  isShared?: boolean;
}

/** The same for every way to spell the folder, and before it exists as after. */
export function stateIdOf(state: string): string {
  const real = (folder: string): string =>
    fs.existsSync(folder) || folder === path.dirname(folder)
      ? fs.realpathSync(folder)
      : path.join(real(path.dirname(folder)), path.basename(folder));
  return createHash("sha256")
    .update(real(path.resolve(state)))
    .digest("hex")
    .slice(0, 12);
}

export const newMark = (stateId: string): Mark => ({ stateId, commandId: randomBytes(8).toString("hex") });

export const formatMark = ({ stateId, commandId }: Mark): string => `${stateId}:${commandId}`;

export const isCommandId = (text: string): boolean => /^[\w-]{1,64}$/.test(text);

/** Any process can put anything in its environment, so a malformed value is ignored. */
export function parseMark(value: string | undefined): Mark | undefined {
  const [stateId = "", commandId = "", ...rest] = value?.split(":") ?? [];
  return /^[0-9a-f]{12}$/.test(stateId) && isCommandId(commandId) && rest.length === 0
    ? { stateId, commandId }
    : undefined;
}

/** The mark of a process, whose variables `read` gives. */
export function markIn(read: (name: string) => string | undefined): Mark | undefined {
  const own = parseMark(read(MARK_VARIABLE));
  const shared = own ? undefined : parseMark(read(HARNESS_VARIABLE));
  return shared && COMMAND_SIGNS.some((sign) => read(sign)) ? { ...shared, isShared: true } : own;
}

/** The environment for one of the guard's own processes, which must never be taken for a command of the agent's. */
export function withoutMarks(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const { [MARK_VARIABLE]: _, [SIGN_VARIABLE]: __, [HARNESS_VARIABLE]: ___, ...rest } = env;
  return rest;
}
