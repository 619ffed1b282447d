// The poison-pill rule: a process, or a command as a whole, uses a full core and makes no progress.
import type { Rules } from "../settings/watchdog.ts";
import { sum } from "../util/sum.ts";
import { isByteCopier, isShell } from "./programs.ts";
import { didIo, type Interval, writesInTightLoop } from "./progress.ts";
import type { Evidence } from "./rules.ts";
import { type AgentProcess, type CommandSample, type ProcessSample, percentOf, type Usage } from "./sample.ts";

type SpinRule = Rules["poisonPill"];

/** A process is blamed if it, with its exited children, used more than this share of the command's CPU time. */
const MAIN_CONSUMER_SHARE = 0.1;

const totalCpuMs = ({ cpuMs, childCpuMs }: Usage): number => cpuMs + childCpuMs;

/** On a busy host even a half-idle process is nearly always runnable. Unlike a spinner, it often goes to sleep. */
function sleepsOften(before: Usage, after: Usage, rule: SpinRule): boolean {
  const ms = after.at - before.at;
  const isStarved = percentOf(after.cpuMs - before.cpuMs, ms) <= rule.cpuPercent;
  return isStarved && after.sleeps - before.sleeps > (rule.napsPerSecond * ms) / 1000;
}

/** Whether a process demanded a full core and did no I/O. `outputAt` is when its command last produced output. */
export function spins(process: AgentProcess, window: Evidence, outputAt: number, rule: SpinRule): boolean {
  const { first, last, demandPercent } = window;
  const isBusy = demandPercent > rule.cpuPercent && !sleepsOften(first, last, rule);
  return isBusy && !didIo(process, window, outputAt > first.at);
}

/** Adds one sample to a command's running totals. `earlier` and `now` are its processes at the last two samples. */
export function totalsOf(last: Usage, intervals: Interval[], samples: ProcessSample[][], rule: SpinRule): Usage {
  const [earlier = [], now = []] = samples;
  const at = now[0]?.usage.at ?? last.at;
  // A child's CPU time moves to its parent when it exits (cutime in proc_pid_stat(5)), so only the sum counts it once.
  const cpuOf = (members: ProcessSample[]): number => sum(members, ({ usage }) => totalCpuMs(usage));
  const cpuMs = Math.max(0, cpuOf(now) - cpuOf(earlier));
  // Byte copiers in a pipeline sleep often too, but only to wait for each other.
  const wanting = intervals.filter((each) => isByteCopier(each.process) || !sleepsOften(each.before, each.after, rule));
  const waitedMs = sum(wanting, ({ before, after }) =>
    Math.max(0, after.demandMs - before.demandMs - (after.cpuMs - before.cpuMs)),
  );
  // An exited child's wait for a CPU is recorded nowhere. If some process is always runnable, assume a full core.
  const keepsForking =
    intervals.some(({ before, after }) => after.childCpuMs > before.childCpuMs) &&
    [...earlier, ...now].some(({ usage }) => usage.isRunnable);
  const demandMs = last.demandMs + Math.max(cpuMs + waitedMs, keepsForking ? at - last.at : 0);
  return { ...last, at, cpuMs: last.cpuMs + cpuMs, demandMs, rssBytes: sum(now, ({ usage }) => usage.rssBytes) };
}

/** Whether a process used a real part of its command's CPU time. The two windows cover the same time. */
export const isMainConsumer = ({ first, last, seconds }: Evidence, command: Evidence): boolean =>
  percentOf(totalCpuMs(last) - totalCpuMs(first), 1000 * seconds) > MAIN_CONSUMER_SHARE * command.cpuPercent;

/** Whether a killed command left the process behind by accident, and not by `&`, `nohup` or `setsid`. */
export const isAbandoned = ({ pid, session, ignoresHangUp }: AgentProcess, { record }: CommandSample): boolean =>
  Boolean(record?.wasKilled) && !record?.hasBackgroundJob && !ignoresHangUp && (session !== pid || pid === record?.pid);

/** Whether a spinner is a shell that loops by itself. With `hasIo`, only writing in a tight loop proves that. */
export function isLoopingShell(process: AgentProcess, { first, last }: Evidence, hasIo: boolean): boolean {
  const isByItself = last.cpuMs - first.cpuMs > last.childCpuMs - first.childCpuMs;
  return isShell(process) && isByItself && (!hasIo || writesInTightLoop(first, last));
}

/** Whether the processes that spin only copy bytes, and end in /dev/null. */
export const onlyCopyToNull = (spinners: ProcessSample[]): boolean =>
  spinners.every(({ process }) => isByteCopier(process)) && spinners.some(({ usage }) => usage.io?.stdoutIsNull);
