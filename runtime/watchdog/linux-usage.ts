import { figure, listFolder, readText, type Stat } from "../../src/system/proc.ts";
import type { Io, Usage } from "../../src/watchdog/sample.ts";
import { readOpenFiles } from "./linux-files.ts";

interface Thread {
  ranMs: number;
  waitedMs: number;
  naps: number;
}

function ioOf(text: string | undefined, folder: string): Io | undefined {
  const count = (name: string): number => figure(text, name) ?? 0;
  if (figure(text, "rchar") === undefined) return undefined;
  return {
    readBytes: count("rchar"),
    writtenBytes: count("wchar"),
    writes: count("syscw"),
    diskBytes: count("read_bytes") + count("write_bytes"),
    diskWrittenBytes: count("write_bytes"),
    ...readOpenFiles(folder),
  };
}

/** Makes a function that measures one process. Threads come and go, so it adds up their steps and not their totals. */
export function createMeter(folder: string, countsIo: boolean): (stat: Stat, at: number) => Usage | undefined {
  let threads = new Map<string, Thread>();
  /** The busiest thread of the last step, if it was then running or in the queue. */
  let runnable: string | undefined;
  let last: Usage | undefined;
  let lastCounts: string | undefined;

  function stepOfThreads(elapsedMs: number): { wantedMs: number; naps: number } {
    const earlier = threads;
    threads = new Map();
    let wantedMs = 0;
    let busiest: { id: string; ms: number; thread: Thread } | undefined;
    for (const id of listFolder(`${folder}/task`)) {
      const [ranNs, waitedNs] = readText(`${folder}/task/${id}/schedstat`)?.split(" ", 2).map(Number) ?? [];
      if (!ranNs || waitedNs === undefined) continue;
      const before = earlier.get(id) ?? { ranMs: 0, waitedMs: 0, naps: 0 };
      const thread = { ranMs: ranNs / 1e6, waitedMs: waitedNs / 1e6, naps: before.naps };
      const ms = thread.ranMs + thread.waitedMs - before.ranMs - before.waitedMs;
      threads.set(id, thread);
      wantedMs += ms;
      if (ms > (busiest?.ms ?? 0) || (id === runnable && !busiest)) busiest = { id, ms, thread };
    }
    const wasRunnable = busiest?.id === runnable;
    const status = busiest && readText(`${folder}/task/${busiest.id}/status`);
    runnable = /^State:\s+R/m.test(status ?? "") ? busiest?.id : undefined;
    if (!busiest) return { wantedMs, naps: 0 };
    const naps = (figure(status, "voluntary_ctxt_switches") ?? busiest.thread.naps) - busiest.thread.naps;
    busiest.thread.naps += naps;
    // A thread that never slept wanted all the time there was, also what a quota or a hypervisor took from it.
    return { wantedMs: wasRunnable && runnable && naps === 0 ? wantedMs - busiest.ms + elapsedMs : wantedMs, naps };
  }

  return (stat, at) => {
    const { ranMs, systemMs, childMs, state } = stat;
    // A process can fill a disk on less CPU time than shows between two samples.
    const counts = countsIo ? readText(`${folder}/io`) : undefined;
    const common = { at, ranMs, systemMs, childMs, threads: stat.threads, isRunnable: state === "R" };
    if (last?.ranMs === ranMs && state !== "R" && counts === lastCounts) {
      runnable = undefined;
      last = { ...last, ...common };
      return last;
    }
    const status = readText(`${folder}/status`);
    const rssKb = figure(status, "RssAnon") ?? figure(status, "VmRSS");
    if (rssKb === undefined) return undefined;
    const step = stepOfThreads(at - (last?.at ?? at));
    // A kernel without scheduler statistics tells only the time that a process got.
    const wantedMs = (last?.wantedMs ?? 0) + (threads.size > 0 ? step.wantedMs : ranMs - (last?.ranMs ?? 0));
    const naps = (last?.naps ?? 0) + step.naps;
    last = { ...common, wantedMs, naps, rssBytes: rssKb * 1024, io: ioOf(counts, folder) };
    lastCounts = counts;
    return last;
  };
}
