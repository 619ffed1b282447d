import type { ProcessIdentity } from "../../src/system/identity.ts";
import type { Gauge, Listed, Usage } from "../../src/watchdog/sample.ts";
import type { Memory } from "./linux-memory.ts";

export interface Consumption {
  pid: number;
  name: string;
  ranMs: number;
  rssBytes: number;
}

/** What the watchdog needs of an operating system. */
export interface System {
  /**
   * Every process. Those in `watched` are always looked at anew; the rest may be as they were a while ago.
   * With `afresh`, nothing about the watched ones comes from memory.
   */
  list(watched: ReadonlySet<number>, afresh: boolean): ReadonlyMap<number, Listed>;
  /** Cheap, and may answer from the last list. */
  isRunning(process: ProcessIdentity): boolean;
  /** These two take a process of the last list. */
  argvOf(process: Listed): string[];
  usageOf(pid: number): Usage | undefined;
  /** Running totals over all cores, in any unit. */
  cpuTimes(): { busy: number; total: number };
  /** These two are read many times a second when little is left. */
  memory(): Memory | undefined;
  tasks(): Pick<Gauge, "free" | "total"> | undefined;
  /** The ids that each have a priority of their own. */
  threadsOf(pid: number): number[];
  /** Sets the priority of a process's session against other sessions, where the scheduler has such a thing. */
  weighSession?(pid: number, nice: number): void;
  /** It doesn't show the environment of every process, so a command's shell may show no mark. */
  hidesMarks?: boolean;
  /** What every process has used. Costly, so only for a redline. */
  census(): Consumption[];
}
