import { execFileSync } from "node:child_process";
import fs from "node:fs";

/** A PID alone may have been reused since it was written down. */
export interface ProcessIdentity {
  pid: number;
  start: string;
}

/** When a living process began, as a token that no later owner of its PID has, even after a reboot. */
export function startOf(pid: number): string | undefined {
  try {
    if (process.platform === "linux") {
      const stat = fs.readFileSync(`/proc/${pid}/stat`, "latin1");
      // The name before these fields may hold spaces and brackets.
      const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
      if (fields[0] === "Z" || fields[0] === "X") return undefined;
      return `${fs.readFileSync("/proc/sys/kernel/random/boot_id", "latin1").trim()}:${fields[19]}`;
    }
    if (process.platform === "win32") return process.kill(pid, 0) ? "unknown" : undefined;
    const env = { LC_ALL: "C", TZ: "UTC" };
    return execFileSync("/bin/ps", ["-o", "lstart=", "-p", String(pid)], { env, encoding: "utf8" }).trim() || undefined;
  } catch {
    return undefined;
  }
}

/** A damaged record may lack its `start`, just as a dead process does. */
export const isAlive = ({ pid, start }: ProcessIdentity): boolean => start !== undefined && startOf(pid) === start;

export const ownIdentity = (): ProcessIdentity => ({ pid: process.pid, start: startOf(process.pid) ?? "unknown" });
