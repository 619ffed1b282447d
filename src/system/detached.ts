import { type ChildProcess, spawn } from "node:child_process";

/**
 * Starts an executable with no shell, in a session of its own, and never waits for it. It works in an `exit` listener
 * too. Returns nothing if the program could not be started, and never throws.
 */
export function runDetached(file: string, args: string[], env: NodeJS.ProcessEnv): ChildProcess | undefined {
  try {
    const child = spawn(file, args, { detached: true, stdio: "ignore", windowsHide: true, env });
    child.on("error", () => {}).unref();
    return child.pid === undefined ? undefined : child;
  } catch {
    return undefined;
  }
}
