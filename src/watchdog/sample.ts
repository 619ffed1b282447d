// What the samplers give the rules. Times are in milliseconds on a clock that never jumps.
import type { Mark } from "../store/mark.ts";

export const MB = 1024 * 1024;
export const SPARE_VARIABLE = "LLM_STREAM_GUARD_SPARE";

/** Any process of the host. Of its environment, only the guard's own variables are kept. */
export interface Listed {
  pid: number;
  ppid: number;
  /** As in a `ProcessIdentity`. */
  start: string;
  name: string;
  mark?: Mark;
  asksSpare: boolean;
}

/** A process that the agent launched. */
export interface AgentProcess extends Pick<Listed, "pid" | "ppid" | "start" | "name"> {
  argv: string[];
  commandId: string;
  /** Why it is never killed: it asked, or its command runs a gateway or a watchdog. */
  spared?: "asked" | "gateway";
  /** The entry of the heavy-work list that it, or an ancestor, matches. */
  heavy?: string;
}

/** Running totals of what a process has read and written. */
export interface Io {
  readBytes: number;
  writtenBytes: number;
  writes: number;
  /** To and from storage, mapped files included. */
  diskBytes: number;
  /** Changes whenever the sockets that it holds do. Empty when it holds none. */
  sockets: string;
  holdsGpu: boolean;
}

/** One look at a process. All but `at` and `rssBytes` are running totals, so only their differences mean anything. */
export interface Usage {
  at: number;
  /** Time on a CPU, over all threads, and the part of it that was in the kernel. */
  ranMs: number;
  systemMs: number;
  /** Time on a CPU or waiting for one. */
  wantedMs: number;
  /** Times that its busiest thread gave up the CPU of its own accord. */
  naps: number;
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

export const percentOf = (part: number, whole: number): number => (whole > 0 ? (100 * part) / whole : 0);
