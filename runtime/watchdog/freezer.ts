// Freezes processes for a moment, and makes sure that they are thawed even if the watchdog dies.
import { type ChildProcess, spawn } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { keyOf } from "../../src/system/identity.ts";
import { signal } from "../../src/system/kill.ts";
import { readStat } from "../../src/system/proc.ts";
import type { AgentProcess } from "../../src/watchdog/sample.ts";

/** The failsafe reads lists of PIDs, and thaws the last when its stdin closes, as it does however the watchdog ends. */
const FAILSAFE = `trap '' HUP INT TERM; while read -r line; do pids=$line; done
[ -z "$pids" ] || { kill -CONT $pids; sleep 1; kill -CONT $pids; }`;
/** `script` and `su` stop themselves on learning that their child was stopped (util-linux), so thaw twice. */
const SECOND_THAW_MS = 500;
/** Bounds on the wait for parents to stop, and on the listings that catch processes forked meanwhile. */
const MOST_WAIT_MS = 500;
const MOST_LISTINGS = 20;

export function createFreezer() {
  let failsafe: ChildProcess | undefined;
  /** Children come before their parents, which is the order in which to thaw. */
  let frozen: AgentProcess[] = [];
  let timer: NodeJS.Timeout | undefined;
  const statOf = (pid: number) => readStat(`/proc/${pid}`);

  function record(processes: AgentProcess[]): void {
    frozen = processes;
    failsafe?.stdin?.write(`${frozen.map(({ pid }) => pid).join(" ")}\n`);
  }

  function thawAll(): void {
    for (const process of frozen) signal(process, "SIGCONT");
  }

  return {
    /** Starts the failsafe if need be. False if that failed, as it does at the process limit. */
    hasFailsafe(): boolean {
      if (failsafe?.pid && failsafe.exitCode === null && !failsafe.signalCode) return true;
      failsafe = spawn("/bin/sh", ["-c", FAILSAFE], { detached: true, stdio: ["pipe", "ignore", "ignore"], cwd: "/" });
      failsafe.on("error", () => {}).unref();
      failsafe.stdin?.on("error", () => {});
      return failsafe.pid !== undefined;
    },
    /** `list` gives the processes to freeze, each after its parent. It is called until it gives no new one. */
    async freeze(list: () => AgentProcess[]): Promise<void> {
      clearTimeout(timer);
      const deadline = performance.now() + MOST_WAIT_MS;
      const [ours, seen, stopped] = [new Set(frozen.map(keyOf)), new Set<string>(), new Set<number>()];
      const isStopped = (pid: number): boolean => /t/i.test(statOf(pid)?.state ?? "T");
      for (let listings = 0, count = -1; count < seen.size && listings < MOST_LISTINGS; listings++) {
        count = seen.size;
        const found = list().filter((process) => !seen.has(keyOf(process)) && seen.add(keyOf(process)));
        // One that someone else has stopped is left alone, so that the thaw doesn't continue it.
        const targets = found.filter((process) => ours.has(keyOf(process)) || !isStopped(process.pid));
        record([...targets.filter((process) => !ours.has(keyOf(process))).reverse(), ...frozen]);
        for (const process of targets) {
          // A shell with job control gives each job a process group, and would report it as stopped and go on
          // ("Job Control" in bash(1)). It notices nothing if it stops before its job, and continues after it.
          const isJob = stopped.has(process.ppid) && statOf(process.pid)?.group !== statOf(process.ppid)?.group;
          while (isJob && !isStopped(process.ppid) && performance.now() < deadline) await sleep(1);
          if (signal(process, "SIGSTOP")) stopped.add(process.pid);
        }
      }
    },
    thaw(): void {
      thawAll();
      timer = setTimeout(() => {
        thawAll();
        record([]);
      }, SECOND_THAW_MS);
    },
  };
}
