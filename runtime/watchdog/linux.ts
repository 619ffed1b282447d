import fs from "node:fs";
import os from "node:os";
import { markIn } from "../../src/store/mark.ts";
import { isAlive } from "../../src/system/identity.ts";
import * as procfs from "../../src/system/proc.ts";
import { sum } from "../../src/util/sum.ts";
import { meansSpare } from "../../src/watchdog/lineage.ts";
import { type Listed, SPARE_VARIABLE } from "../../src/watchdog/sample.ts";
import { createMemoryGauge } from "./linux-memory.ts";
import { createTaskGauge } from "./linux-tasks.ts";
import { createMeter } from "./linux-usage.ts";
import type { System } from "./system.ts";

/** A stranger is looked at once in this many samples, in case its PID has passed to one of the agent's processes. */
const RECHECK_EVERY = 64;
/** A new process is looked at this many times running, because it has its parent's environment until its `exec`. */
const FIRST_LOOKS = 2;

interface KnownProcess {
  listed: Listed;
  stat: procfs.Stat;
  statAt: number;
  looks: number;
  /** The last listing that had it. */
  round: number;
  meter?: ReturnType<typeof createMeter>;
}

/** `root` is where /proc and /sys are found. */
export function createLinux(root = ""): System {
  const proc = `${root}/proc`;
  const startToken = procfs.startTokens(proc);
  // This process has read its own program. A sandbox that says otherwise keeps no count, and its zeros prove nothing.
  const countsIo = Boolean(procfs.figure(procfs.readText(`${proc}/self/io`), "rchar"));
  const bootedAt = Date.now() - os.uptime() * 1000;
  const entries = new Map<number, KnownProcess>();
  const all = new Map<number, Listed>();
  let round = 0;
  let forks: number | undefined;

  function look(pid: number, afresh: boolean): KnownProcess | undefined {
    const stat = procfs.readStat(`${proc}/${pid}`);
    if (!stat) return undefined;
    const known = entries.get(pid)?.stat.startTicks === stat.startTicks ? entries.get(pid) : undefined;
    let listed = known?.stat.image === stat.image && !afresh ? known.listed : undefined;
    if (!listed) {
      const environment = procfs.readEnvironment(`${proc}/${pid}`);
      const mark = markIn((name) => procfs.variableIn(environment, name));
      const asksSpare = meansSpare(procfs.variableIn(environment, SPARE_VARIABLE));
      const startedAt = bootedAt + stat.startTicks * procfs.MS_PER_TICK;
      listed = { pid, ppid: stat.ppid, start: startToken(stat), startedAt, name: stat.name, mark, asksSpare };
      // The PID may have changed hands between the two reads, and a mark must never stick to the wrong process.
      if (mark && procfs.readStat(`${proc}/${pid}`)?.startTicks !== stat.startTicks) return undefined;
    }
    listed.ppid = stat.ppid;
    listed.session = stat.session;
    listed.ignoresHangUp = stat.ignoresHangUp;
    return { listed, stat, statAt: performance.now(), looks: (known?.looks ?? 0) + 1, round, meter: known?.meter };
  }

  function forget(pid: number): void {
    entries.delete(pid);
    all.delete(pid);
  }

  /** What is remembered of a stranger may name a parent that is long gone, and whose PID a younger process now has. */
  function dropFalseParents(): void {
    entries.forEach(({ listed, stat }) => {
      if ((entries.get(listed.ppid)?.stat.startTicks ?? 0) > stat.startTicks) listed.ppid = 0;
    });
  }

  return {
    list(watched, afresh) {
      round++;
      let alive = 0;
      let hasNew = false;
      // Listing /proc is a third of a sample's cost, and shows nothing new unless something has forked.
      const forksBefore = forks;
      forks = procfs.figure(procfs.readText(`${proc}/stat`), "processes");
      for (const pid of forks && forks === forksBefore ? [...entries.keys()] : procfs.pidsIn(proc)) {
        const known = entries.get(pid);
        const isDue = !known || known.looks < FIRST_LOOKS || watched.has(pid) || (pid + round) % RECHECK_EVERY === 0;
        const entry = isDue ? look(pid, afresh && watched.has(pid)) : known;
        if (!entry) {
          forget(pid);
          continue;
        }
        alive++;
        entry.round = round;
        hasNew ||= entry.looks === 1;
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
    cpuTimes() {
      // user, nice, system, idle, iowait, irq, softirq, steal. The guests' times that follow are in `user` already.
      const times = (procfs.readText(`${proc}/stat`) ?? "").split(/\s+/, 9).slice(1).map(Number);
      const total = sum(times);
      return { total, busy: total - (times[3] ?? 0) - (times[4] ?? 0) };
    },
    memory: createMemoryGauge(root),
    tasks: createTaskGauge(root),
    threadsOf: (pid) => procfs.listFolder(`${proc}/${pid}/task`).map(Number),
    weighSession: (pid, nice) => fs.writeFileSync(`${proc}/${pid}/autogroup`, String(nice), { flag: "r+" }),
    census: () =>
      procfs.pidsIn(proc).flatMap((pid) => {
        const stat = procfs.readStat(`${proc}/${pid}`);
        const rssKb = procfs.figure(procfs.readText(`${proc}/${pid}/status`), "VmRSS") ?? 0;
        return stat ? { pid, name: stat.name, ranMs: stat.ranMs, rssBytes: rssKb * 1024 } : [];
      }),
  };
}
