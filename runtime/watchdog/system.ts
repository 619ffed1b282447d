import type { ProcessIdentity } from "../../src/system/identity.ts";
import type { Gauge, HostProcess, Usage } from "../../src/watchdog/sample.ts";
import type { Memory } from "./linux-memory.ts";

export interface Consumption {
  pid: number;
  name: string;
  cpuMs: number;
  rssBytes: number;
  threads?: number;
  writtenBytes?: number;
}

/** What the watchdog needs of an operating system. */
export interface System {
  /**
   * Lists every process. Those in `watched` are always read again, and the rest may come from a cache. With
   * `skipCache`, the environments of the watched ones are read again too.
   */
  list(watched: ReadonlySet<number>, skipCache: boolean): ReadonlyMap<number, HostProcess>;
  /** May answer from the last listing. */
  isRunning(process: ProcessIdentity): boolean;
  /** These three take a process from the last listing. */
  argvOf(process: HostProcess): string[];
  usageOf(pid: number): Usage | undefined;
  pssOf?(pid: number): number | undefined;
  /** Running totals over all cores, in any unit. */
  cpuTimes(): { busy: number; total: number };
  /** These two are read many times a second when little is left. */
  memory(): Memory | undefined;
  tasks(): Pick<Gauge, "free" | "total"> | undefined;
  /** The ids of its threads. On Linux each has its own priority (setpriority(2)). */
  threadsOf(pid: number): number[];
  /** Sets the priority of a process's session against other sessions ("The autogroup feature" in sched(7)). */
  setSessionNice?(pid: number, nice: number): void;
  /** The system hides some processes' environments, so a command's shell may show no mark. */
  hidesMarks?: boolean;
  /** What every process of the host has used. It is costly, so it is read only to name the heaviest. */
  usageOfAll(): Consumption[];
}
