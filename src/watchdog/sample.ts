// What the samplers give the rules. Times are in milliseconds on a clock that never jumps.

import type { DangerRule } from "../events/host.ts";
import type { KnownCommand } from "../store/commands.ts";
import type { Mark } from "../store/mark.ts";

export const MB = 1024 * 1024;
export const SPARE_VARIABLE = "LLM_STREAM_GUARD_SPARE";

/** Any process of the host. Of its environment, only the guard's own variables are kept. */
export interface Listed {
  pid: number;
  ppid: number;
  /** As in a `ProcessIdentity`. */
  start: string;
  /** In milliseconds since 1970. */
  startedAt: number;
  name: string;
  session?: number;
  /** As `nohup` and a shell's `&` leave a process. */
  ignoresHangUp?: boolean;
  mark?: Mark;
  asksSpare: boolean;
}

/** A process that the agent launched. */
export interface AgentProcess extends Omit<Listed, "mark" | "asksSpare"> {
  argv: string[];
  commandId: string;
  /** Why it is never killed: it asked, or its command runs a gateway or a watchdog. */
  spared?: "asked" | "gateway";
  /** The entry of the heavy-work list that it, or an ancestor, matches. */
  heavy?: string;
  /** It is the first process of a command that Codex or the Claude CLI is still the parent of. */
  isHarnessChild?: boolean;
}

/** A regular file that a process has open for writing. */
export interface WrittenFile {
  device: number;
  inode: number;
  /** On the disk. */
  bytes: number;
  /** In milliseconds since 1970. */
  modifiedAt: number;
}

/** What a process has open. Pipes and sockets go by their inodes. */
export interface OpenFiles {
  /** Apart from the standard streams. */
  sockets: number[];
  /** Pipes and sockets, the standard streams too. */
  readsFrom: number[];
  writesTo: number[];
  /** Changes as it moves through the files and folders that it reads. */
  reading: string;
  writing: WrittenFile[];
  /** That of its working folder. */
  device?: number;
  holdsGpu: boolean;
  /** An eventfd, by which an event loop wakes itself. */
  holdsWaker: boolean;
  /** A device such as /dev/zero. */
  holdsEndless: boolean;
  /** Its standard output is /dev/null. */
  discards: boolean;
  /** That, or its standard error, is a pipe, a socket or a terminal. */
  printsToPipe: boolean;
}

/** Running totals of what a process, and the children that it has waited for, have read and written. */
export interface Io extends OpenFiles {
  readBytes: number;
  writtenBytes: number;
  writes: number;
  /** To and from storage, mapped files included, and the part of it that was written. */
  diskBytes: number;
  diskWrittenBytes: number;
}

/** One look at a process. Its times and naps are running totals, so only their differences mean anything. */
export interface Usage {
  at: number;
  /** Time on a CPU, over all threads, and the part of it that was in the kernel. */
  ranMs: number;
  systemMs: number;
  /** The same of the children that it has waited for. */
  childMs: number;
  /** Time on a CPU or waiting for one. */
  wantedMs: number;
  /** Times that its busiest thread gave up the CPU of its own accord. */
  naps: number;
  /** It is on a CPU, or waiting for one. */
  isRunnable?: boolean;
  threads: number;
  /** Resident memory. On Linux this leaves out mapped files, which the kernel can drop at will. */
  rssBytes: number;
  /** Where it doesn't, reading through a large mapped file looks like a leak. */
  countsMappedFiles?: boolean;
  /** Missing where the system doesn't tell. */
  io?: Io;
}

export interface Volume {
  folder: string;
  percent: number;
}

/** Percentages in use. A figure that the system doesn't give is missing. */
export interface HostLoad {
  cpu?: number;
  memory?: number;
  volumes: Volume[];
}

export interface Measured {
  process: AgentProcess;
  usage: Usage;
}

/** The processes of one command, at one sample. */
export interface MeasuredCommand {
  id: string;
  members: Measured[];
  /** Missing when it has ended by itself, or could not be recorded. */
  record?: KnownCommand;
}

/** Something that the host can run out of: bytes, or processes and threads. */
export interface Gauge {
  rule: DangerRule;
  free: number;
  total: number;
  /** For a disk: a folder on the volume, and its device. */
  folder?: string;
  device?: number;
}

export const percentOf = (part: number, whole: number): number => (whole > 0 ? (100 * part) / whole : 0);
