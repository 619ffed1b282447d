// Keeps a process's tree at the lowest priority, where it gets only the CPU that nothing else wants.
import os from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { isOpen } from "../../src/store/gateway-starts.ts";
import { isAlive, keyOf } from "../../src/system/identity.ts";
import { codeOf, orNothing } from "../../src/util/errors.ts";
import type { AgentProcess, HostProcess } from "../../src/watchdog/sample.ts";
import { ancestry, treesOf } from "../../src/watchdog/victims.ts";
import type { Watchdog } from "./watchdog.ts";

const LOWEST = os.constants.priority.PRIORITY_LOW;
/** The kernel takes one change to a session's priority in 100 ms, from all unprivileged users together. */
const RETRY_MS = 110;
const MOST_TRIES = 50;

export interface Containment {
  add(process: AgentProcess): void;
  /** Takes each look at the agent's processes, to follow the trees as they change. */
  update(processes: AgentProcess[]): void;
}

export function createContainment(watchdog: Watchdog): Containment {
  const { system, sampler } = watchdog;
  const roots = new Set<string>();
  let lowered = new Set<string>();
  let sessions = new Set<number>();

  /**
   * With the scheduler's autogroups, which most distributions switch on, a process's priority counts only within its
   * session, and the gateway gives each command one. A session is lowered only if nothing in it would suffer wrongly.
   */
  function mayLower(session: number, processes: AgentProcess[]): boolean {
    const agents = new Map(processes.map((process) => [process.pid, process]));
    const all = sampler.listed();
    const gateways = watchdog.runs().filter(isOpen);
    // A gateway that runs as a service starts each command through a helper of its own, which leads the session.
    const isHelper = (leader: HostProcess): boolean =>
      processes.some(({ ppid }) => ppid === leader.pid) &&
      ancestry(leader, all).some((above) => above !== leader && gateways.some(({ pid }) => pid === above.pid));
    return all
      .filter((each) => each.session === session)
      .every((each) => (agents.has(each.pid) ? !agents.get(each.pid)?.spared : each.pid === session && isHelper(each)));
  }

  async function weigh(session: number, nice: number, processes: AgentProcess[]): Promise<void> {
    for (let tries = 0; tries < MOST_TRIES && sessions.has(session) === (nice === LOWEST); tries++) {
      const member = processes.find((process) => process.session === session && isAlive(process));
      try {
        return member && system.setSessionNice?.(member.pid, nice);
      } catch (error) {
        if (codeOf(error) !== "EAGAIN") return;
        await sleep(RETRY_MS);
      }
    }
  }

  return {
    add: (process) => void roots.add(keyOf(process)),
    update(processes) {
      if (roots.size + sessions.size === 0) return;
      const trees = treesOf((process) => roots.has(keyOf(process)), processes);
      const before = { lowered, sessions };
      lowered = new Set(trees.map(keyOf));
      for (const key of roots) if (!lowered.has(key)) roots.delete(key);
      // Later threads and children inherit it. One that has become another user's can't be changed.
      for (const process of trees.filter((each) => !before.lowered.has(keyOf(each)) && isAlive(each))) {
        for (const thread of system.threadsOf(process.pid)) orNothing(() => os.setPriority(thread, LOWEST));
      }
      const theirs = new Set(trees.flatMap(({ session }) => session ?? []));
      sessions = new Set([...theirs].filter((session) => mayLower(session, processes)));
      // What the command runs after it is not held back.
      const changed = [...sessions, ...before.sessions].filter(
        (each) => sessions.has(each) !== before.sessions.has(each),
      );
      for (const session of changed) {
        weigh(session, sessions.has(session) ? LOWEST : 0, processes).catch((error) =>
          watchdog.fault("containing", error),
        );
      }
    },
  };
}
