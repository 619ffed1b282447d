import type { ProcessIdentity } from "../../src/system/identity.ts";
import type { Listed, Usage } from "../../src/watchdog/sample.ts";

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
  memoryPercent(): number | undefined;
  /** What every process has used. Costly, so only for a redline. */
  census(): Consumption[];
}
