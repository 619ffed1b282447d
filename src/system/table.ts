import { orNothing } from "../util/errors.ts";
import type { ProcessIdentity } from "./identity.ts";
import { pidsIn, readArgv, readEnvironment, readStat, startTokens } from "./proc.ts";
import { parsePs, runPs } from "./ps.ts";

export interface RunningProcess extends ProcessIdentity {
  ppid: number;
  argv(): string[];
  /** Nothing where the system doesn't show it. */
  environment(): Buffer | undefined;
}

/** Every living process. Linux is read directly, since slim containers have no `ps`. */
export function runningProcesses(): RunningProcess[] {
  if (process.platform !== "linux") {
    return parsePs(orNothing(() => runPs(["-ax"])) ?? "").map((row) => ({
      ...row,
      argv: () => row.command.split(/\s+/),
      environment: () => undefined,
    }));
  }
  const startToken = startTokens("/proc");
  return (orNothing(() => pidsIn("/proc")) ?? []).flatMap((pid) => {
    const folder = `/proc/${pid}`;
    const stat = readStat(folder);
    const details = { argv: () => readArgv(folder), environment: () => readEnvironment(folder) };
    return stat ? { pid, ppid: stat.ppid, start: startToken(stat), ...details } : [];
  });
}
