// Lowers the priority of a process tree, so that the gateway stays responsive and the job still gets on.
import os from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { isOpen } from "../../src/store/gateway-starts.ts";
import { isAlive, keyOf } from "../../src/system/identity.ts";
import { codeOf, orNothing } from "../../src/util/errors.ts";
import type { Finding } from "../../src/watchdog/rules.ts";
import type { AgentProcess, HostProcess } from "../../src/watchdog/sample.ts";
import { ancestry, treesOf } from "../../src/watchdog/victims.ts";
import type { Watchdog } from "./watchdog.ts";

/** Each step of nice divides a task's weight by 1.25 (sched(7)), so five leave it a third of an equal rival's. */
const NICE_STEPS = 5;
/** The kernel takes one autogroup change in 100 ms from all unprivileged users (proc_sched_autogroup_set_nice). */
const RETRY_MS = 110;
const MOST_TRIES = 50;

/** Makes a function that takes the findings to contain, and each list of the agent's processes to follow their trees. */
export function createContainment(watchdog: Watchdog): (findings: Finding[], processes: AgentProcess[]) => void {
  const { system, sampler } = watchdog;
  // The watchdog inherits the gateway's priority, as the commands do.
  const usual = os.getPriority();
  const low = Math.min(usual + NICE_STEPS, os.constants.priority.PRIORITY_LOW);
  let [lowered, restored, sessions] = [new Set<string>(), new Set<string>(), new Set<number>()];

  /** Later threads and children inherit it. Raising a priority needs root or RLIMIT_NICE (setpriority(2)). */
  function renice(process: AgentProcess, nice: number, isDue: (current: number) => boolean): void {
    for (const thread of isAlive(process) ? system.threadsOf(process.pid) : [])
      orNothing(() => isDue(os.getPriority(thread)) && os.setPriority(thread, nice));
  }

  /** With autogroups, nice counts only within a session (sched(7)). So lower that too, unless others would suffer. */
  function mayLower(session: number, processes: AgentProcess[]): boolean {
    const agents = new Map(processes.map((process) => [process.pid, process]));
    const all = sampler.listed();
    const gateways = watchdog.runs().filter(isOpen);
    // OpenClaw 2026.9.6 as a service starts each command through service-child-group-anchor.js, the session's leader.
    const isAnchor = (leader: HostProcess): boolean =>
      processes.some(({ ppid }) => ppid === leader.pid) &&
      ancestry(leader, all).some((above) => above !== leader && gateways.some(({ pid }) => pid === above.pid));
    return all
      .filter((each) => each.session === session)
      .every((each) => (agents.has(each.pid) ? !agents.get(each.pid)?.spared : each.pid === session && isAnchor(each)));
  }

  async function reniceSession(session: number, processes: AgentProcess[]): Promise<void> {
    for (let tries = 0; tries < MOST_TRIES; tries++) {
      const member = processes.find((process) => process.session === session && isAlive(process));
      try {
        return member && system.setSessionNice?.(member.pid, sessions.has(session) ? NICE_STEPS : 0);
      } catch (error) {
        if (codeOf(error) !== "EAGAIN") return;
        await sleep(RETRY_MS);
      }
    }
  }

  return (findings, processes) => {
    const allowed = processes.filter(({ spared }) => spared === "allowed");
    for (const process of allowed) if (!restored.has(keyOf(process))) renice(process, usual, (nice) => nice === low);
    restored = new Set(allowed.map(keyOf));
    if (findings.length + lowered.size + sessions.size === 0) return;
    const roots = new Set([...lowered, ...findings.map(({ process }) => keyOf(process))]);
    const trees = treesOf((process) => roots.has(keyOf(process)), processes);
    for (const process of trees) if (!lowered.has(keyOf(process))) renice(process, low, (nice) => nice < low);
    lowered = new Set(trees.map(keyOf));
    const before = sessions;
    const ofTrees = new Set(trees.flatMap(({ session }) => session ?? []));
    sessions = new Set([...ofTrees].filter((each) => mayLower(each, processes)));
    // A session gets its priority back when the job ends, so what the command runs next is not held back.
    for (const session of [...sessions, ...before])
      if (sessions.has(session) !== before.has(session)) void reniceSession(session, processes);
  };
}
