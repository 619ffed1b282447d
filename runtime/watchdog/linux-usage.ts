import fs from "node:fs";
import { orNothing } from "../../src/errors.ts";
import { figure, listFolder, readText, type Stat } from "../../src/system/proc.ts";
import type { Io, Usage } from "../../src/watchdog/sample.ts";

/** A process with more open files is taken to hold sockets, without a look at each. */
const MAX_DESCRIPTORS = 256;
const GPU = /^\/dev\/(nvidia|dri\/|kfd|dxg|accel)/;

interface Thread {
  ranMs: number;
  waitedMs: number;
  naps: number;
}

function readIo(folder: string): Io | undefined {
  const text = readText(`${folder}/io`);
  const count = (name: string): number => figure(text, name) ?? 0;
  if (figure(text, "rchar") === undefined) return undefined;
  // A command's standard streams are sockets too, but it uses `read` and `write` on those.
  const descriptors = listFolder(`${folder}/fd`).filter((name) => Number(name) > 2);
  const targets =
    descriptors.length > MAX_DESCRIPTORS
      ? [`socket:${descriptors.length}`]
      : descriptors.map((name) => orNothing(() => fs.readlinkSync(`${folder}/fd/${name}`)) ?? "");
  return {
    readBytes: count("rchar"),
    writtenBytes: count("wchar"),
    writes: count("syscw"),
    diskBytes: count("read_bytes") + count("write_bytes"),
    sockets: targets.filter((target) => target.startsWith("socket:")).join(),
    holdsGpu: targets.some((target) => GPU.test(target)),
  };
}

/** Makes a function that measures one process. Threads come and go, so it adds up their steps and not their totals. */
export function createMeter(folder: string, countsIo: boolean): (stat: Stat, at: number) => Usage | undefined {
  let threads = new Map<string, Thread>();
  /** The busiest thread of the last step, if it was then running or in the queue. */
  let runnable: string | undefined;
  let last: Usage | undefined;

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

  return ({ ranMs, systemMs, state }, at) => {
    if (last?.ranMs === ranMs && state !== "R") {
      runnable = undefined;
      last = { ...last, at };
      return last;
    }
    const status = readText(`${folder}/status`);
    const rssKb = figure(status, "RssAnon") ?? figure(status, "VmRSS");
    if (rssKb === undefined) return undefined;
    const step = stepOfThreads(at - (last?.at ?? at));
    // A kernel without scheduler statistics tells only the time that a process got.
    const wantedMs = (last?.wantedMs ?? 0) + (threads.size > 0 ? step.wantedMs : ranMs - (last?.ranMs ?? 0));
    const naps = (last?.naps ?? 0) + step.naps;
    last = { at, ranMs, systemMs, wantedMs, naps, rssBytes: rssKb * 1024, io: countsIo ? readIo(folder) : undefined };
    return last;
  };
}
