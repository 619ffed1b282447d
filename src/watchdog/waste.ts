// Recognises spinners that can't be healthy work. They are killed at once, where others are contained.

import { isByteCopier, isShell } from "./programs.ts";
import { writesInTightLoop } from "./progress.ts";
import type { Evidence, TimeWindow, Waste } from "./rules.ts";
import type { AgentProcess, CommandSample, ProcessSample } from "./sample.ts";

/** Whether a killed command left the process behind by accident, and not by `&`, `nohup` or `setsid`. */
const isAbandoned = (process: AgentProcess, { record }: CommandSample): boolean =>
  Boolean(record?.wasKilled) &&
  !record?.hasBackgroundJob &&
  !process.ignoresHangUp &&
  (process.session !== process.pid || process.pid === record?.pid);

/** `consumers` are the processes that used the CPU time in `evidence`: this one alone, or several of its command. */
export function wasteOf(
  { process, usage }: ProcessSample,
  window: TimeWindow,
  consumers: ProcessSample[],
  evidence: Evidence,
  command: CommandSample,
): Waste | undefined {
  const { first, last } = window;
  const isByItself = last.cpuMs - first.cpuMs > last.childCpuMs - first.childCpuMs;
  if (isShell(process) && isByItself && (!evidence.isCommandWide || writesInTightLoop(first, last))) return "shell";
  const areCopiers = usage.io && consumers.every((each) => isByteCopier(each.process));
  if (areCopiers && consumers.some((each) => each.usage.io?.stdoutIsNull)) return "copy-to-null";
  return isAbandoned(process, command) ? "abandoned" : undefined;
}
