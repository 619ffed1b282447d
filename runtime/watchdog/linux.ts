import fs from "node:fs";
import os from "node:os";
import { markIn } from "../../src/store/mark.ts";
import { isAlive } from "../../src/system/identity.ts";
import * as procfs from "../../src/system/proc.ts";
import { sum } from "../../src/util/sum.ts";
import { meansSpare } from "../../src/watchdog/lineage.ts";
import { type HostProcess, SPARE_VARIABLE } from "../../src/watchdog/sample.ts";
import { createMemoryGauge } from "./linux-memory.ts";
import { createTaskGauge } from "./linux-tasks.ts";
import { createMeter, readPss } from "./linux-usage.ts";
import type { System } from "./system.ts";

/** A process that is not the agent's is read again once in this many samples, in case its PID has been reused. */
const RECHECK_EVERY = 64;
/** A new process is read in this many samples in a row, because it has its parent's environment until it calls exec. */
const FIRST_READS = 2;

interface KnownProcess {
  listed: HostProcess;
  stat: procfs.Stat;
  statAt: number;
  reads: number;
  /** The number of the last listing that included it. */
  round: number;
  meter?: ReturnType<typeof createMeter>;
}

/** `root` is where /proc and /sys are found. */
export function createLinux(root = ""): System {
  const proc = `${root}/proc`;
  const startToken = procfs.startTokens(proc);
  // This process has read its own code. If rchar is 0, a sandbox such as gVisor counts no I/O, and zeros prove nothing.
  const countsIo = Boolean(procfs.numberField(procfs.readText(`${proc}/self/io`), "rchar"));
  const entries = new Map<number, KnownProcess>();
  const all = new Map<number, HostProcess>();
  let round = 0;
  let forks: number | undefined;

  function read(pid: number, skipCache: boolean): KnownProcess | undefined {
    const stat = procfs.readStat(`${proc}/${pid}`);
    if (!stat) return undefined;
    const known = entries.get(pid)?.stat.startTicks === stat.startTicks ? entries.get(pid) : undefined;
    let listed = known?.stat.image === stat.image && !skipCache ? known.listed : undefined;
    if (!listed) {
      const environment = procfs.readEnvironment(`${proc}/${pid}`);
      const mark = markIn((name) => procfs.variableIn(environment, name));
      const hasSpareVariable = meansSpare(procfs.variableIn(environment, SPARE_VARIABLE));
      const startedAt = Date.now() - 1000 * os.uptime() + stat.startTicks * procfs.MS_PER_TICK;
      listed = { pid, ppid: stat.ppid, start: startToken(stat), startedAt, name: stat.name, mark, hasSpareVariable };
      // The PID may have been reused between the two reads, and a mark must never stick to the wrong process.
      if (mark && procfs.readStat(`${proc}/${pid}`)?.startTicks !== stat.startTicks) return undefined;
    }
    listed.ppid = stat.ppid;
    listed.session = stat.session;
    listed.ignoresHangUp = stat.ignoresHangUp;
    return { listed, stat, statAt: performance.now(), reads: (known?.reads ?? 0) + 1, round, meter: known?.meter };
  }

  function forget(pid: number): void {
    entries.delete(pid);
    all.delete(pid);
  }

  /** A cached entry may name a parent that has exited, and whose PID now belongs to a younger process. */
  function dropFalseParents(): void {
    entries.forEach(({ listed, stat }) => {
      if ((entries.get(listed.ppid)?.stat.startTicks ?? 0) > stat.startTicks) listed.ppid = 0;
    });
  }

  return {
    list(watched, skipCache) {
      round++;
      let alive = 0;
      let hasNew = false;
      // Listing /proc is a third of a sample's cost. Skip it unless the fork count in /proc/stat has changed.
      const forksBefore = forks;
      forks = procfs.numberField(procfs.readText(`${proc}/stat`), "processes");
      for (const pid of forks && forks === forksBefore ? [...entries.keys()] : procfs.pidsIn(proc)) {
        const known = entries.get(pid);
        const isDue = !known || known.reads < FIRST_READS || watched.has(pid) || (pid + round) % RECHECK_EVERY === 0;
        const entry = isDue ? read(pid, skipCache && watched.has(pid)) : known;
        if (!entry) {
          forget(pid);
          continue;
        }
        alive++;
        entry.round = round;
        hasNew ||= entry.reads === 1;
        if (!isDue) continue;
        entries.set(pid, entry);
        all.set(pid, entry.listed);
      }
      if (alive < entries.size) for (const [pid, entry] of entries) if (entry.round !== round) forget(pid);
      if (hasNew) dropFalseParents();
      return all;
    },
    isRunning: isAlive,
    argvOf: ({ pid }) => procfs.readArgv(`${proc}/${pid}`),
    usageOf(pid) {
      const entry = entries.get(pid);
      if (!entry) return undefined;
      entry.meter ??= createMeter(`${proc}/${pid}`, countsIo);
      return entry.meter(entry.stat, entry.statAt);
    },
    pssOf: (pid) => readPss(`${proc}/${pid}`),
    cpuTimes() {
      // proc_stat(5): user, nice, system, idle, iowait, irq, softirq, steal. Guest time is already in `user`.
      const times = (procfs.readText(`${proc}/stat`) ?? "").split(/\s+/, 9).slice(1).map(Number);
      const total = sum(times);
      return { total, busy: total - (times[3] ?? 0) - (times[4] ?? 0) };
    },
    memory: createMemoryGauge(root),
    tasks: createTaskGauge(root),
    threadsOf: (pid) => procfs.listFolder(`${proc}/${pid}/task`).map(Number),
    setSessionNice: (pid, nice) => fs.writeFileSync(`${proc}/${pid}/autogroup`, String(nice), { flag: "r+" }),
    usageOfAll: () =>
      procfs.pidsIn(proc).flatMap((pid) => {
        const stat = procfs.readStat(`${proc}/${pid}`);
        const rssKb = procfs.numberField(procfs.readText(`${proc}/${pid}/status`), "VmRSS") ?? 0;
        const writtenBytes = procfs.numberField(procfs.readText(`${proc}/${pid}/io`), "wchar");
        return stat ? { ...stat, pid, rssBytes: rssKb * 1024, writtenBytes } : [];
      }),
  };
}
