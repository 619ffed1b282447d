// Whether a process, or a command as a whole, is getting anywhere.

import { sum } from "../util/sum.ts";
import { isShell, pumpsInVain } from "./programs.ts";
import type { Span } from "./rules.ts";
import type { AgentProcess, Io, Measured, MeasuredCommand, Usage } from "./sample.ts";
import { percentOf } from "./sample.ts";

/** An event loop wakes itself by writing this much to an eventfd and reading it back: 3 KB a second in a Node spinner. */
const WAKE_UP_BYTES = 8;
/** A computation spends well under this share of its time in the kernel, and a busy socket well over it. */
const SOCKET_TRAFFIC_PERCENT = 2;
/** What a pipe may have held when two processes were looked at, one after the other. */
const IN_FLIGHT_BYTES = 1024 * 1024;
/** No script has this much to say. */
const CEASELESS_WRITES_A_SECOND = 1000;

/** One process at two samples. */
export interface Interval {
  process: AgentProcess;
  before: Usage;
  after: Usage;
}

/** When a command last printed, or changed a file that it has open. */
export const lastOutputOf = ({ members, record }: MeasuredCommand): number =>
  members
    .flatMap(({ usage }) => usage.io?.writing ?? [])
    .reduce((last, file) => Math.max(last, file.modifiedAt), record?.printedAt ?? 0);

/** Goes by the shape of the traffic and not its size, because one dot of progress is a sign of life. */
function movedBytes(before: Io, after: Io, hasOutput: boolean): boolean {
  const written = after.writtenBytes - before.writtenBytes;
  const read = after.readBytes - before.readBytes;
  if (written === 0 && read === 0) return false;
  const areWakeUps =
    after.holdsWaker && written === (after.writes - before.writes) * WAKE_UP_BYTES && read % WAKE_UP_BYTES === 0;
  // One wake-up may be on its way at either end. Where the command has put something out, it was a line of that length.
  return !areWakeUps || Math.abs(written - read) > (hasOutput ? 0 : WAKE_UP_BYTES);
}

const isInKernel = (before: Usage, after: Usage): boolean =>
  percentOf(after.systemMs - before.systemMs, after.ranMs - before.ranMs) >= SOCKET_TRAFFIC_PERCENT;

/** Listing a folder, and reading a mapped file, add nothing to a process's count of bytes. */
const usedStorage = (before: Io, after: Io): boolean =>
  after.diskBytes !== before.diskBytes || after.reading !== before.reading;

/** Whether one process has done any I/O. The kernel counts neither `send` and `recv` nor a GPU's work. */
export function didIo(process: AgentProcess, { readings, first, last }: Span, hasOutput: boolean): boolean {
  const [before, after] = [first.io, last.io];
  if (!before || !after) return false;
  if (readings.some(({ io }) => io && (usedStorage(io, after) || String(io.sockets) !== String(after.sockets))))
    return true;
  if (after.holdsGpu || (after.sockets.length > 0 && isInKernel(first, last))) return true;
  return !pumpsInVain(process, after) && movedBytes(before, after, hasOutput);
}

export const writesCeaselessly = (before: Usage, after: Usage): boolean =>
  (after.io?.writes ?? 0) - (before.io?.writes ?? 0) > (CEASELESS_WRITES_A_SECOND * (after.at - before.at)) / 1000;

const writtenIn = ({ before, after }: Interval): number =>
  (after.io?.writtenBytes ?? 0) - (before.io?.writtenBytes ?? 0);

/**
 * Whether a command's processes have done I/O that reaches past the command. The kernel doesn't say where bytes went,
 * so they are put down to /dev/null or to another member where the open files allow that. What they print, and write
 * to files that stay open, is known by `lastOutputOf`.
 */
export function reachedOutside(intervals: Interval[], members: Measured[]): boolean {
  const readers = new Map<number, number[]>();
  for (const { process, usage } of members) {
    for (const inode of usage.io?.readsFrom ?? [])
      readers.set(inode, [...(readers.get(inode) ?? []).slice(-1), process.pid]);
  }
  // The two ends of a pair of sockets get inodes in a row.
  const isPaired = (socket: number): boolean => readers.has(socket - 1) || readers.has(socket + 1);
  const sentInside = sum(intervals, (each) => (each.after.io?.discards ? 0 : writtenIn(each)));

  return intervals.some((interval) => {
    const { process, before, after } = interval;
    if (!before.io || !after.io) return true;
    const io = after.io;
    const hasMoved = movedBytes(before.io, io, false);
    const [outer, earlierOuter] = [io, before.io].map(({ sockets }) =>
      String(sockets.filter((socket) => !isPaired(socket))),
    );
    if (usedStorage(before.io, io) || io.holdsGpu || outer !== earlierOuter) return true;
    if (outer && (hasMoved || isInKernel(before, after))) return true;
    // Its counts take in those of the children that it has waited for, and merely starting a program reads files.
    if (!hasMoved || after.childMs > before.childMs) return false;

    const feedsMember = (inode: number): boolean =>
      io.readsFrom.includes(inode) ? isPaired(inode) : (readers.get(inode) ?? []).some((pid) => pid !== process.pid);
    const written = writtenIn(interval);
    const goesNowhere =
      io.discards || io.writesTo.some(feedsMember) || (isShell(process) && writesCeaselessly(before, after));
    const fromOthers = sentInside - (io.discards ? 0 : written);
    const wakeUps = io.holdsWaker ? WAKE_UP_BYTES * (io.writes - before.io.writes + 1) : 0;
    const mayHaveRead = wakeUps + fromOthers + Math.min(fromOthers, IN_FLIGHT_BYTES + fromOthers / 10);
    return (written > 0 && !goesNowhere) || (io.readBytes - before.io.readBytes > mayHaveRead && !io.holdsEndless);
  });
}

/**
 * A gateway that runs as a service hands each command's shell a socket, by which it learns when the last descendant has
 * gone. All of them inherit it, and it says nothing of their work. Nor do any shell's sockets, which come and go as it
 * sets its standard streams aside for a redirection.
 */
export function withoutInheritedSockets(members: Measured[]): Measured[] {
  const pids = new Set(members.map(({ process }) => process.pid));
  const tops = members.filter(({ process }) => !pids.has(process.ppid) && isShell(process));
  const inherited = new Set(tops.flatMap(({ usage }) => usage.io?.sockets ?? []));
  const own = (inodes: number[]): number[] => inodes.filter((inode) => !inherited.has(inode));
  return members.map(({ process, usage, usage: { io } }) => ({
    process,
    usage: {
      ...usage,
      io: io && {
        ...io,
        sockets: isShell(process) ? [] : own(io.sockets),
        readsFrom: own(io.readsFrom),
        writesTo: own(io.writesTo),
      },
    },
  }));
}
