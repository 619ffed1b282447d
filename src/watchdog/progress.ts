// Decides whether a process, or a command as a whole, is making progress.
import { sum } from "../util/sum.ts";
import { copiesToNull, isShell } from "./programs.ts";
import type { Evidence } from "./rules.ts";
import { type AgentProcess, type CommandSample, type Io, type ProcessSample, percentOf, type Usage } from "./sample.ts";

/** An event loop wakes itself by writing and reading 8 bytes (eventfd(2)). A spinning Node does 3 KB/s of that. */
const WAKE_UP_BYTES = 8;
/** Pure computation spends well under this share of its CPU time in the kernel, and socket traffic well over it. */
const SOCKET_TRAFFIC_PERCENT = 2;
/** The most that a pipe holds (pipe-max-size in pipe(7)), and so may be in flight between two processes' readings. */
const IN_FLIGHT_BYTES = 1024 * 1024;
/** A script that writes more often than this is in a tight loop. */
const TIGHT_LOOP_WRITES_PER_SECOND = 1000;

/** One process at two samples. */
export interface Interval {
  process: AgentProcess;
  before: Usage;
  after: Usage;
}

/** When a command last printed, and when each file that it has open for writing was last changed. */
export const outputTimesOf = ({ members, record }: CommandSample): number[] => [
  record?.printedAt ?? 0,
  ...members.flatMap(({ usage }) => usage.io?.writing.map(({ modifiedAt }) => modifiedAt) ?? []),
];

/** Whether it read or wrote anything but event-loop wake-ups. Size doesn't matter: one dot is progress. */
function movedBytes(before: Io, after: Io, hasOutput: boolean): boolean {
  const written = after.writtenBytes - before.writtenBytes;
  const read = after.readBytes - before.readBytes;
  if (written === 0 && read === 0) return false;
  const areWakeUps =
    after.hasEventFd && written === (after.writes - before.writes) * WAKE_UP_BYTES && read % WAKE_UP_BYTES === 0;
  // Allow for one wake-up in flight, unless the command produced output: then those 8 bytes were a real line.
  return !areWakeUps || Math.abs(written - read) > (hasOutput ? 0 : WAKE_UP_BYTES);
}

const isInKernel = (before: Usage, after: Usage): boolean =>
  percentOf(after.systemMs - before.systemMs, after.cpuMs - before.cpuMs) >= SOCKET_TRAFFIC_PERCENT;

/** Listing a folder and reading a mapped file don't count in rchar (proc_pid_io(5)), so look for them separately. */
const usedStorage = (before: Io, after: Io): boolean =>
  after.diskBytes !== before.diskBytes || after.reading !== before.reading;

/** Whether one process did any I/O. /proc/PID/io counts neither `send` and `recv` nor work on a GPU. */
export function didIo(process: AgentProcess, { readings, first, last }: Evidence, hasOutput: boolean): boolean {
  const [before, after] = [first.io, last.io];
  if (!before || !after) return false;
  if (readings.some(({ io }) => io && (usedStorage(io, after) || String(io.sockets) !== String(after.sockets))))
    return true;
  if (after.hasGpu || (after.sockets.length > 0 && isInKernel(first, last))) return true;
  return !copiesToNull(process, after) && movedBytes(before, after, hasOutput);
}

export const writesInTightLoop = (before: Usage, after: Usage): boolean =>
  (after.io?.writes ?? 0) - (before.io?.writes ?? 0) > (TIGHT_LOOP_WRITES_PER_SECOND * (after.at - before.at)) / 1000;

const writtenIn = ({ before, after }: Interval): number =>
  (after.io?.writtenBytes ?? 0) - (before.io?.writtenBytes ?? 0);

/**
 * Whether a command did I/O with anything outside itself. /proc/PID/io doesn't say where bytes went, so they are
 * attributed to /dev/null or to another of its processes where the open files allow that. The caller tracks what the
 * command prints, and what it writes to files that stay open.
 */
export function didExternalIo(intervals: Interval[], members: ProcessSample[]): boolean {
  const readers = new Map<number, number[]>();
  for (const { process, usage } of members) {
    for (const inode of usage.io?.readsFrom ?? [])
      readers.set(inode, [...(readers.get(inode) ?? []).slice(-1), process.pid]);
  }
  // Linux numbers socket inodes in sequence (get_next_ino in fs/inode.c), so a socketpair's ends are neighbours.
  const isPaired = (socket: number): boolean => readers.has(socket - 1) || readers.has(socket + 1);
  const outerSockets = ({ sockets }: Io): string => String(sockets.filter((socket) => !isPaired(socket)));
  const sentInside = sum(intervals, (each) => (each.after.io?.stdoutIsNull ? 0 : writtenIn(each)));

  return intervals.some((interval) => {
    const { process, before, after } = interval;
    if (!before.io || !after.io) return true;
    const io = after.io;
    const hasMoved = movedBytes(before.io, io, false);
    const [outer, earlierOuter] = [outerSockets(io), outerSockets(before.io)];
    if (usedStorage(before.io, io) || io.hasGpu || outer !== earlierOuter) return true;
    if (outer && (hasMoved || isInKernel(before, after))) return true;
    // A process's counters include those of the children that it has reaped, and merely starting a program reads files.
    if (!hasMoved || after.childCpuMs > before.childCpuMs) return false;

    const feedsMember = (inode: number): boolean =>
      io.readsFrom.includes(inode) ? isPaired(inode) : (readers.get(inode) ?? []).some((pid) => pid !== process.pid);
    const written = writtenIn(interval);
    const goesNowhere =
      io.stdoutIsNull || io.writesTo.some(feedsMember) || (isShell(process) && writesInTightLoop(before, after));
    const fromOthers = sentInside - (io.stdoutIsNull ? 0 : written);
    const wakeUps = io.hasEventFd ? WAKE_UP_BYTES * (io.writes - before.io.writes + 1) : 0;
    const mayHaveRead = wakeUps + fromOthers + Math.min(fromOthers, IN_FLIGHT_BYTES + fromOthers / 10);
    return (written > 0 && !goesNowhere) || (io.readBytes - before.io.readBytes > mayHaveRead && !io.hasEndlessDevice);
  });
}

/**
 * Drops the sockets that say nothing about progress. OpenClaw 2026.9.6 as a service gives each command one that all its
 * descendants inherit (service-child-group-anchor.js). A shell's come and go as it saves its streams for a redirection.
 */
export function withoutInheritedSockets(members: ProcessSample[]): ProcessSample[] {
  const pids = new Set(members.map(({ process }) => process.pid));
  const tops = members.filter(({ process }) => !pids.has(process.ppid) && isShell(process));
  const inherited = new Set(tops.flatMap(({ usage }) => usage.io?.sockets ?? []));
  const own = (inodes: number[]): number[] => inodes.filter((inode) => !inherited.has(inode));
  return members.map(({ process, usage, usage: { io } }) => {
    if (!io) return { process, usage };
    const sockets = isShell(process) ? [] : own(io.sockets);
    const ownIo = { ...io, sockets, readsFrom: own(io.readsFrom), writesTo: own(io.writesTo) };
    return { process, usage: { ...usage, io: ownIo } };
  });
}
