// Records a low gauge's fall in steps, with what the counters say that each command took of it. Counters can overstate
// that, so they only name suspects.
import { keyOf } from "../system/identity.ts";
import { groupBy } from "../util/group-by.ts";
import { sum } from "../util/sum.ts";
import { freeIn } from "./margins.ts";
import type { Gauge, ProcessSample, Sample, Usage } from "./sample.ts";

/** Rates are measured over the steps within this time, or else over the last step. */
export const RECENT_MS = 2000;
/** A count of written bytes that is this many times what the volume lost is of writes that went elsewhere. */
const MOST_WRITTEN_PER_FALL = 4;

type Counter = "readBytes" | "writtenBytes" | "diskWrittenBytes";
type PipeEnd = "readsFrom" | "writesTo";

export interface FallStep {
  from: number;
  to: number;
  fall: number;
  /** What all the jobs took, and the same by the key of each job and of each process. */
  byAgent: number;
  took: Map<string, number>;
}

/** A job is the part of a command that may be killed, or the part that is spared. */
export const jobsIn = ({ measured }: Sample): Map<string, [ProcessSample, ...ProcessSample[]]> =>
  groupBy(measured, ({ process }) => `${process.commandId} ${process.spared ?? ""}`);

/** What a process holds of the memory or the process table, or has written so far. */
export function sizeOf({ rule }: Gauge, { threads, pssBytes, rssBytes, io }: Usage): number {
  if (rule === "disk-full") return io?.writtenBytes ?? 0;
  return rule === "process-limit" ? threads : (pssBytes ?? rssBytes);
}

function writtenBetween({ device }: Gauge, fall: number, before: ProcessSample[], now: ProcessSample[]): number {
  const earlier = new Map(before.map(({ process, usage }) => [keyOf(process), usage.io]));
  // A child's counters move to its parent when it is reaped, so only the difference of the totals counts them once.
  const total = (key: Counter): number =>
    sum(now, ({ usage }) => usage.io?.[key] ?? 0) - sum(before, ({ usage }) => usage.io?.[key] ?? 0);
  /** The rise of a counter in the processes that hold this end of a pipe whose other end is in the job too. */
  function atPipeEnd(key: Counter, end: PipeEnd, other: PipeEnd): number {
    const inodes = new Set(now.flatMap(({ usage }) => usage.io?.[other] ?? []));
    return sum(now, ({ process, usage: { io } }) => {
      const holdsEnd = io?.[end].some((inode) => inodes.has(inode) && !io[other].includes(inode));
      return io && holdsEnd ? io[key] - (earlier.get(keyOf(process))?.[key] ?? 0) : 0;
    });
  }
  const readFromPipes = atPipeEnd("readBytes", "readsFrom", "writesTo");
  const piped = Math.min(readFromPipes, atPipeEnd("writtenBytes", "writesTo", "readsFrom"));
  const filesOf = (members: ProcessSample[]): Map<number, number> => {
    const files = members.flatMap(({ usage }) => usage.io?.writing.filter((file) => file.device === device) ?? []);
    return new Map(files.map(({ inode, bytes }) => [inode, bytes]));
  };
  const earlierFiles = filesOf(before);
  const grown = sum([...filesOf(now)], ([inode, bytes]) => bytes - (earlierFiles.get(inode) ?? bytes));
  // write_bytes stays 0 on tmpfs and ZFS. wchar counts pipes too, and neither counts `fallocate` (proc_pid_io(5)).
  const written = total("diskWrittenBytes") || total("writtenBytes") - piped;
  return Math.max(0, Math.min(fall, Math.max(grown, written > MOST_WRITTEN_PER_FALL * fall ? 0 : written)));
}

/** Adds the step between two samples. Of the older steps, enough are kept to cover a fall of twice what is free. */
export function withStep(steps: FallStep[], gauge: Gauge, before: Sample, now: Sample): FallStep[] {
  const fall = Math.max(0, freeIn(before.gauges, gauge) - gauge.free);
  function tookBetween(earlier: ProcessSample[], members: ProcessSample[]): number {
    if (gauge.rule === "disk-full") return writtenBetween(gauge, fall, earlier, members);
    const rise = sum(members, ({ usage }) => sizeOf(gauge, usage)) - sum(earlier, ({ usage }) => sizeOf(gauge, usage));
    // A regular sample has only RSS, which counts shared pages differently from PSS.
    return before.hasPss === now.hasPss ? rise : Math.max(0, Math.min(fall, rise));
  }
  const partsOf = (sample: Sample) => [...jobsIn(sample), ...groupBy(sample.measured, ({ process }) => keyOf(process))];
  const earlier = new Map(partsOf(before));
  const took = new Map(partsOf(now).map(([key, members]) => [key, tookBetween(earlier.get(key) ?? [], members)]));
  const byAgent = sum([...jobsIn(now).keys()], (job) => took.get(job) ?? 0);
  const all = [...steps, { from: before.at, to: now.at, fall, byAgent, took }];
  const fallAfter = (i: number): number => sum(all.slice(i + 1), (step) => step.fall);
  return all.filter(({ to }, i) => now.at - to < RECENT_MS || fallAfter(i) < 2 * gauge.free);
}

/** The fall per millisecond, and the longest that it may have paused. */
export const paceOf = (steps: FallStep[]): { rate: number; pauseMs: number } => ({
  rate: sum(steps, ({ fall }) => fall) / sum(steps, ({ from, to }) => to - from),
  pauseMs: Math.max(...steps.map(({ from, to }) => to - from)),
});

export const isMostlyOthers = (steps: FallStep[]): boolean => sum(steps, ({ fall, byAgent }) => fall - 2 * byAgent) > 0;
