// Which processes a kill takes: the culprit, its descendants, and what they start while they are dying.
import { keyOf } from "../system/identity.ts";
import { groupBy } from "../util/group-by.ts";
import type { AgentProcess, HostProcess } from "./sample.ts";

const isSameProgram = (a: AgentProcess, b: AgentProcess): boolean => a.argv.join("\0") === b.argv.join("\0");

/** The process and its ancestors among `processes`, innermost first. */
export function ancestry<T extends Pick<HostProcess, "pid" | "ppid">>(process: T, processes: T[]): T[] {
  const byPid = new Map(processes.map((one) => [one.pid, one]));
  const line = new Set([process]);
  for (const { ppid } of line) {
    const parent = byPid.get(ppid);
    if (parent) line.add(parent);
  }
  return [...line];
}

/** The processes that are roots or descend from one, without those that are spared. */
export function treesOf(isRoot: (process: AgentProcess) => boolean, processes: AgentProcess[]): AgentProcess[] {
  const children = groupBy(processes, ({ ppid }) => ppid);
  const found = new Set(processes.filter(isRoot));
  for (const { pid } of found) for (const child of children.get(pid) ?? []) found.add(child);
  return [...found].filter(({ spared }) => !spared);
}

/** Makes a function that takes each new list of the agent's processes and returns the victims that are still alive. */
export function trackVictims(culprit: AgentProcess, atFirst: AgentProcess[]): (now: AgentProcess[]) => AgentProcess[] {
  const victims = new Set([keyOf(culprit)]);
  const ancestors = new Set(ancestry(culprit, atFirst).map(keyOf));
  const seen = new Set(atFirst.map(keyOf));
  const isVictim = (process: AgentProcess): boolean => victims.has(keyOf(process));
  const bystanders = new Map<string, AgentProcess>();

  /** An orphan's parent is unknown, so guess whether a victim or another part of the command started it. */
  function cameFromVictim(orphan: AgentProcess, isCulpritAlive: boolean): boolean {
    // The culprit's ancestors are assumed to be waiting for it, and so to start nothing.
    if ([...bystanders.keys()].every((key) => isCulpritAlive && ancestors.has(key))) return true;
    return isSameProgram(culprit, orphan) && ![...bystanders.values()].some((other) => isSameProgram(other, orphan));
  }

  return (now) => {
    const command = now.filter(({ commandId }) => commandId === culprit.commandId);
    const pids = new Set(command.map(({ pid }) => pid));
    const isCulpritAlive = command.some((process) => keyOf(process) === keyOf(culprit));
    const isNewOrphan = (process: AgentProcess): boolean => !seen.has(keyOf(process)) && !pids.has(process.ppid);
    const isRoot = (process: AgentProcess): boolean =>
      isVictim(process) || (isNewOrphan(process) && cameFromVictim(process, isCulpritAlive));
    const toKill = new Set(treesOf(isRoot, command));
    for (const process of command) {
      seen.add(keyOf(process));
      if (toKill.has(process)) victims.add(keyOf(process));
      else bystanders.set(keyOf(process), process);
    }
    return [...toKill];
  };
}
