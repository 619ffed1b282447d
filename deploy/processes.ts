import fs from "node:fs";
import { execaSync } from "execa";

export interface RunningProcess {
  pid: number;
  parent: number;
  args: string[];
}

function fromProc(pid: string): RunningProcess[] {
  try {
    const parent = Number(/^PPid:\s*(\d+)/m.exec(fs.readFileSync(`/proc/${pid}/status`, "latin1"))?.[1]);
    return [
      { pid: Number(pid), parent, args: fs.readFileSync(`/proc/${pid}/cmdline`, "utf8").split("\0").filter(Boolean) },
    ];
  } catch {
    // It has ended meanwhile.
    return [];
  }
}

/** Linux is read directly, since slim containers have no `ps`. */
export function runningProcesses(): RunningProcess[] {
  if (process.platform === "linux")
    return fs
      .readdirSync("/proc")
      .filter((name) => /^\d+$/.test(name))
      .flatMap(fromProc);
  const { stdout = [] } = execaSync("ps", ["-axo", "pid=,ppid=,args="], { reject: false, lines: true, timeout: 5000 });
  return stdout.map((line) => {
    const [pid, parent, ...args] = line.trim().split(/\s+/);
    return { pid: Number(pid), parent: Number(parent), args };
  });
}
