// Picks the suspects for a gauge's fall, and the fewest of them to kill once a freeze has shown that they cause it.
import { commandIn } from "../openclaw/exec.ts";
import { keyOf } from "../system/identity.ts";
import { sum } from "../util/sum.ts";
import { hasLoop, isShell } from "./programs.ts";
import { type Danger, evidenceIn, type Finding } from "./rules.ts";
import { type Gauge, type ProcessSample, processesOf, type Sample } from "./sample.ts";
import { type FallStep, jobsIn, paceOf, RECENT_MS, sizeOf } from "./steps.ts";
import { ancestry } from "./victims.ts";

/** A job is a suspect if it takes at least this share of what the fastest job takes. */
const SUSPECT_SHARE = 0.1;
/** Killing has made the host safe if the other suspects would need this long for what is then free. */
const SAFE_MS = 3000;

export interface Suspect extends Finding {
  danger: Danger;
  job: string;
  startedAt: number;
  /** What it takes in a millisecond, and its `sizeOf`. */
  rate: number;
  size: number;
}

/** Rates leave out the steps before `since`, the end of the last freeze. The suspects come fastest first. */
export function assess(gauge: Gauge, steps: FallStep[], [before, now]: [Sample, Sample], since = 0) {
  const { rule } = gauge;
  const recent = steps.filter(({ from, to }) => to === now.at || from >= Math.max(since, now.at - RECENT_MS));
  const recentMs = sum(recent, ({ from, to }) => to - from);
  const tookIn = (some: FallStep[], key: string): number => sum(some, ({ took }) => took.get(key) ?? 0);
  const rateOf = (key: string): number => tookIn(recent, key) / recentMs;
  const sizeIn = (members: ProcessSample[]): number => sum(members, ({ usage }) => sizeOf(gauge, usage));
  const seconds = sum(steps, ({ from, to }) => to - from) / 1000;

  const jobs = [...jobsIn(now)].map(([job, members]): Suspect => {
    const { process, usage } = members.reduce((a, b) => (rateOf(keyOf(b.process)) > rateOf(keyOf(a.process)) ? b : a));
    const first = before.measured.find((each) => keyOf(each.process) === keyOf(process))?.usage ?? usage;
    const size = sizeIn(members);
    const isBuild = rule === "process-limit" && 2 * sizeIn(members.filter((each) => each.process.heavy)) >= size;
    // Where many small processes hold the memory or the process table, killing one of them frees too little.
    const takesCommand = rule === "process-limit" || (rule === "out-of-memory" && sizeOf(gauge, usage) < gauge.free);
    // A shell with a loop would only start a disk's writer again.
    const ancestors = rule === "disk-full" ? ancestry(process, processesOf(members)) : [];
    const loop = ancestors.findLast((each) => isShell(each) && hasLoop(commandIn(each.argv.at(-1) ?? "")));
    const evidence = evidenceIn([first, usage], first, usage);
    const danger = { gauge, taken: tookIn(steps, job), takesCommand, isBuild };
    const finding = { rule, process: loop ?? process, evidence, seconds, cpuSeconds: 0, danger };
    return { ...finding, job, startedAt: members[0].process.startedAt, rate: rateOf(job), size };
  });
  jobs.sort((a, b) => b.rate - a.rate);
  const suspects = jobs.filter(({ rate }) => rate > 0 && rate >= SUSPECT_SHARE * (jobs[0]?.rate ?? 0));
  return { suspects, recent: paceOf(recent), overall: paceOf(steps) };
}

/** Whether they account for half of the fall, and by the reserve will have added more than is left. */
export const couldBeCause = (suspects: Suspect[], rate: number, free: number, reserve: number): boolean =>
  2 * sum(suspects, (each) => each.rate) >= rate &&
  sum(suspects, ({ danger }) => danger.taken) + Math.max(0, free - reserve) > Math.min(free, reserve);

/** The largest go first, but a large job that grows slowly comes after all those that grow fast. */
export function fewestToKill(suspects: Suspect[], { rule, free }: Gauge): Suspect[] {
  const isFast = ({ rate }: Suspect): number => Number(2 * rate >= (suspects[0]?.rate ?? 0));
  const order = suspects.toSorted((a, b) => isFast(b) - isFast(a) || b.size - a.size);
  return order.filter((_, i) => {
    // Killing a writer frees no disk space.
    const freed = rule === "disk-full" ? 0 : sum(order.slice(0, i), ({ size }) => size);
    return i === 0 || SAFE_MS * sum(order.slice(i), ({ rate }) => rate) > free + freed;
  });
}
