import { listFolder, numberField, readText, type Stat } from "../../src/system/proc.ts";
import type { Io, Usage } from "../../src/watchdog/sample.ts";
import { readOpenFiles } from "./linux-files.ts";

type Thread = Record<"cpuMs" | "waitedMs" | "sleeps", number>;

function ioOf(text: string | undefined, folder: string): Io | undefined {
  const counts = ["rchar", "wchar", "syscw", "read_bytes", "write_bytes"].map((name) => numberField(text, name));
  const [readBytes, writtenBytes = 0, writes = 0, diskReadBytes = 0, diskWrittenBytes = 0] = counts;
  if (readBytes === undefined) return undefined;
  const diskBytes = diskReadBytes + diskWrittenBytes;
  return { readBytes, writtenBytes, writes, diskBytes, diskWrittenBytes, ...readOpenFiles(folder) };
}

/** A process's proportional share of anonymous, shared and swapped pages (smaps_rollup in the kernel's proc.rst). */
export function readPss(folder: string): number | undefined {
  const text = readText(`${folder}/smaps_rollup`);
  const [pss, files = 0, swapped = 0] = ["Pss", "Pss_File", "SwapPss"].map((name) => numberField(text, name));
  return pss && 1024 * (pss - files + swapped);
}

/** Makes a function that measures one process. It sums each thread's increments, since threads come and go. */
export function createMeter(folder: string, countsIo: boolean): (stat: Stat, at: number) => Usage | undefined {
  let threads = new Map<string, Thread>();
  /** The id of the busiest thread at the last reading, if it was runnable then. */
  let runnable: string | undefined;
  let last: Usage | undefined;
  let lastCounts: string | undefined;

  function stepOfThreads(elapsedMs: number): { demandMs: number; sleeps: number } {
    const earlier = threads;
    threads = new Map();
    let demandMs = 0;
    let busiest: { id: string; ms: number; thread: Thread } | undefined;
    for (const id of listFolder(`${folder}/task`)) {
      const [ranNs, waitedNs] = readText(`${folder}/task/${id}/schedstat`)?.split(" ", 2).map(Number) ?? [];
      if (!ranNs || waitedNs === undefined) continue;
      const before = earlier.get(id) ?? { cpuMs: 0, waitedMs: 0, sleeps: 0 };
      const thread = { cpuMs: ranNs / 1e6, waitedMs: waitedNs / 1e6, sleeps: before.sleeps };
      const ms = thread.cpuMs + thread.waitedMs - before.cpuMs - before.waitedMs;
      threads.set(id, thread);
      demandMs += ms;
      if (ms > (busiest?.ms ?? 0) || (id === runnable && !busiest)) busiest = { id, ms, thread };
    }
    const wasRunnable = busiest?.id === runnable;
    const status = busiest && readText(`${folder}/task/${busiest.id}/status`);
    runnable = /^State:\s+R/m.test(status ?? "") ? busiest?.id : undefined;
    if (!busiest) return { demandMs, sleeps: 0 };
    const sleeps = (numberField(status, "voluntary_ctxt_switches") ?? busiest.thread.sleeps) - busiest.thread.sleeps;
    busiest.thread.sleeps += sleeps;
    // A thread that never slept demanded all the time. schedstat omits what a quota or a hypervisor withheld.
    return { demandMs: wasRunnable && runnable && sleeps === 0 ? demandMs - busiest.ms + elapsedMs : demandMs, sleeps };
  }

  return (stat, at) => {
    const { cpuMs, systemMs, childCpuMs, state } = stat;
    // Read even if the process seems idle: it can write a lot in less than one 10 ms tick of CPU time.
    const counts = countsIo ? readText(`${folder}/io`) : undefined;
    const common = { at, cpuMs, systemMs, childCpuMs, threads: stat.threads, isRunnable: state === "R" };
    if (last?.cpuMs === cpuMs && state !== "R" && counts === lastCounts) {
      runnable = undefined;
      last = { ...last, ...common };
      return last;
    }
    const status = readText(`${folder}/status`);
    const rssKb = numberField(status, "RssAnon") ?? numberField(status, "VmRSS");
    if (rssKb === undefined) return undefined;
    const rssBytes = 1024 * (rssKb + (numberField(status, "VmSwap") ?? 0));
    const step = stepOfThreads(at - (last?.at ?? at));
    // Waiting time is in schedstat (the kernel's sched-stats.rst). Without that file, only CPU time is known.
    const demandMs = (last?.demandMs ?? 0) + (threads.size > 0 ? step.demandMs : cpuMs - (last?.cpuMs ?? 0));
    const sleeps = (last?.sleeps ?? 0) + step.sleeps;
    last = { ...common, demandMs, sleeps, rssBytes, io: ioOf(counts, folder) };
    lastCounts = counts;
    return last;
  };
}
