// The data that samplers give to the rules. Times are milliseconds on a monotonic clock, unless noted.
import type { DangerRule } from "../events/kinds/host.ts";
import type { KnownCommand } from "../store/commands.ts";
import type { Mark } from "../store/mark.ts";

export const MB = 1024 * 1024;
export const SPARE_VARIABLE = "LLM_STREAM_GUARD_SPARE";

/** Any process of the host. Of its environment, only the guard's own variables are kept. */
export interface HostProcess {
  pid: number;
  ppid: number;
  /** A token for its start time, which tells it from a later process with the same PID. */
  start: string;
  /** In milliseconds since 1970. */
  startedAt: number;
  name: string;
  session?: number;
  /** It ignores SIGHUP or SIGQUIT, as `nohup` and a shell's `&` arrange. */
  ignoresHangUp?: boolean;
  mark?: Mark;
  hasSpareVariable: boolean;
}

/** A process that the agent launched. */
export interface AgentProcess extends Omit<HostProcess, "mark" | "hasSpareVariable"> {
  argv: string[];
  commandId: string;
  /** Why it is left alone: the spare variable is set, the owner ran `allow`, or its command runs a gateway. */
  spared?: "asked" | "allowed" | "gateway";
  /** The entry of the heavy-work list that it, or an ancestor, matches. */
  heavy?: string;
  /** It is the first process of a command, and Codex or the Claude CLI is still its parent. */
  isHarnessChild?: boolean;
}

/** A regular file that a process has open for writing. */
export interface WrittenFile {
  device: number;
  inode: number;
  /** The space allocated to it. */
  bytes: number;
  /** In milliseconds since 1970. */
  modifiedAt: number;
}

/** What a process has open. Pipes and sockets are given as inode numbers. */
export interface OpenFiles {
  /** Its sockets, without the standard streams. */
  sockets: number[];
  /** The pipes and sockets that it can read and write, with the standard streams. */
  readsFrom: number[];
  writesTo: number[];
  /** The files and folders that it reads, with its position in each. Only a change matters. */
  reading: string;
  writing: WrittenFile[];
  hasGpu?: boolean;
  /** An event loop wakes itself through an eventfd. */
  hasEventFd?: boolean;
  /** It has a device such as /dev/zero open. */
  hasEndlessDevice?: boolean;
  stdoutIsNull?: boolean;
  /** Its stdout or stderr is a pipe, a socket or a terminal. */
  printsToPipe?: boolean;
}

/** Running totals of I/O by a process and the children that it has reaped (proc_pid_io(5)). */
export interface Io extends OpenFiles {
  readBytes: number;
  writtenBytes: number;
  writes: number;
  /** Bytes read from or written to block devices, mapped files included, and the written part alone. */
  diskBytes: number;
  diskWrittenBytes: number;
}

/** One reading of a process. Times and counts are running totals, so only their differences mean anything. */
export interface Usage {
  at: number;
  /** Time on a CPU, over all threads, and the part of it that was in the kernel. */
  cpuMs: number;
  systemMs: number;
  /** CPU time of the children that it has reaped. */
  childCpuMs: number;
  /** Time on a CPU plus time waiting for one. */
  demandMs: number;
  /** How often its busiest thread went to sleep. */
  sleeps: number;
  /** It is on a CPU, or waiting for one. */
  isRunnable?: boolean;
  threads: number;
  /** Memory in RAM or in swap. On Linux this leaves out mapped files, which the kernel can drop at will. */
  rssBytes: number;
  /** The same with each shared page divided among its users. It is costly, so it is read only when memory is low. */
  pssBytes?: number;
  /** `rssBytes` includes mapped files, so reading through a large one looks like a leak. */
  countsMappedFiles?: boolean;
  /** Missing where the system doesn't tell. */
  io?: Io;
}

/** Percentages in use. A figure that the system doesn't give is missing. */
export interface HostLoad {
  cpu?: number;
  memory?: number;
  volumes: { folder: string; percent: number }[];
}

export interface ProcessSample {
  process: AgentProcess;
  usage: Usage;
}

/** The processes of one command, at one sample. */
export interface CommandSample {
  id: string;
  members: ProcessSample[];
  /** The gateway's record. Missing once the command has exited normally, or if it could not be written. */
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

/** The host and the agent's commands at one time. `measured` holds the processes of all the commands. */
export interface Sample {
  at: number;
  host: HostLoad;
  gauges: Gauge[];
  commands: CommandSample[];
  measured: ProcessSample[];
  hasPss: boolean;
}

export const NO_USAGE = { cpuMs: 0, demandMs: 0, systemMs: 0, childCpuMs: 0, sleeps: 0, threads: 1, rssBytes: 0 };
export const processesOf = (samples: ProcessSample[]): AgentProcess[] => samples.map(({ process }) => process);
export const percentOf = (part: number, whole: number): number => (whole > 0 ? (100 * part) / whole : 0);
