import { type ChildProcess, spawn } from "node:child_process";
import { MARK_VARIABLE } from "../../src/store/mark.ts";

/** An environment for one of the guard's own processes: whatever started this one, that is no command of the agent's. */
export function withoutMarks(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const { [MARK_VARIABLE]: _, OPENCLAW_SHELL: __, ...rest } = env;
  return rest;
}

/**
 * Starts an executable with no shell, in a session of its own, and never waits for it. It works in an `exit` listener
 * too. Returns nothing if the program could not be started, and never throws.
 */
export function runDetached(file: string, args: string[], env = process.env): ChildProcess | undefined {
  try {
    const child = spawn(file, args, { detached: true, stdio: "ignore", windowsHide: true, env: withoutMarks(env) });
    child.on("error", () => {}).unref();
    return child.pid === undefined ? undefined : child;
  } catch {
    return undefined;
  }
}
