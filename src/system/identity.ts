import { orNothing } from "../util/errors.ts";
import { readStat, startTokens } from "./proc.ts";
import { parsePs, runPs } from "./ps.ts";

/** A PID alone may have been reused since it was written down. */
export interface ProcessIdentity {
  pid: number;
  start: string;
}

export const keyOf = ({ pid, start }: ProcessIdentity): string => `${pid} ${start}`;

/** When a living process began, as a token that no later owner of its PID has. */
export const startOf = (pid: number): string | undefined =>
  orNothing(() => {
    if (process.platform === "win32") return process.kill(pid, 0) ? "unknown" : undefined;
    if (process.platform !== "linux") return parsePs(runPs(["-p", String(pid)]))[0]?.start;
    const stat = readStat(`/proc/${pid}`);
    return stat && startTokens("/proc")(stat);
  });

/** A damaged record may lack its `start`, just as a dead process does. */
export const isAlive = ({ pid, start }: ProcessIdentity): boolean => start !== undefined && startOf(pid) === start;

export const ownIdentity = (): ProcessIdentity => ({ pid: process.pid, start: startOf(process.pid) ?? "unknown" });
