// The process table where there is no /proc.
import { execFileSync } from "node:child_process";

const COLUMNS = ["-ww", "-o", "pid=,ppid=,state=,rss=,time=,lstart=,command="];
const ROW = /^ *(\d+) +(\d+) +[^Z\s]\S* +(\d+) +(?:(\d+)-)?([\d:.]+) +(\w{3} \w{3} [ \d]\d [\d:]{8} \d{4}) +(.*)$/gm;
/** A thousand processes with large environments come to a few megabytes. */
const MAX_OUTPUT_BYTES = 64 * 1024 * 1024;
const TIMEOUT_MS = 10_000;

export interface PsRow {
  pid: number;
  ppid: number;
  start: string;
  command: string;
  cpuMs: number;
  rssBytes: number;
}

/** `selection` says which processes, such as `-ax` or `-p 1`. */
export const runPs = (selection: string[]): string =>
  execFileSync("/bin/ps", [...selection, ...COLUMNS], {
    env: { LC_ALL: "C", TZ: "UTC" },
    encoding: "utf8",
    maxBuffer: MAX_OUTPUT_BYTES,
    timeout: TIMEOUT_MS,
  });

/** Leaves out the processes that have ended. */
export const parsePs = (output: string): PsRow[] =>
  [...output.matchAll(ROW)].map(([, pid, ppid, rssKb, days = 0, time = "", start = "", command = ""]) => ({
    pid: Number(pid),
    ppid: Number(ppid),
    start,
    command,
    cpuMs: 1000 * (Number(days) * 86_400 + time.split(":").reduce((sum, part) => sum * 60 + Number(part), 0)),
    rssBytes: Number(rssKb) * 1024,
  }));
