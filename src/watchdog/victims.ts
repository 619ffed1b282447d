// Which processes a kill takes: the culprit, its descendants, and what they start while they are dying.

import { keyOf } from "../system/identity.ts";
import type { AgentProcess } from "./sample.ts";

const isSameProgram = (a: AgentProcess, b: AgentProcess): boolean => a.argv.join("\0") === b.argv.join("\0");

/** The process and its ancestors among `processes`, innermost first. */
export function ancestry(process: AgentProcess, processes: AgentProcess[]): AgentProcess[] {
  const byPid = new Map(processes.map((one) => [one.pid, one]));
  const line = new Set([process]);
  for (const { ppid } of line) {
    const parent = byPid.get(ppid);
    if (parent) line.add(parent);
  }
  return [...line];
}

/** Makes a function that picks the victims who are still alive out of each new look at the agent's processes. */
export function trackVictims(culprit: AgentProcess, atFirst: AgentProcess[]): (now: AgentProcess[]) => AgentProcess[] {
  const victims = new Set([keyOf(culprit)]);
  const ancestors = new Set(ancestry(culprit, atFirst).map(keyOf));
  const seen = new Set(atFirst.map(keyOf));
  const isVictim = (process: AgentProcess): boolean => victims.has(keyOf(process));
  const bystanders = new Map<string, AgentProcess>();

  /** An orphan no longer shows who started it, and the rest of the command may be starting things too. */
  function cameFromVictim(orphan: AgentProcess, isCulpritAlive: boolean): boolean {
    // The culprit's ancestors are taken to be waiting for it.
    if ([...bystanders.keys()].every((key) => isCulpritAlive && ancestors.has(key))) return true;
    return isSameProgram(culprit, orphan) && ![...bystanders.values()].some((other) => isSameProgram(other, orphan));
  }

  return (now) => {
    const command = now.filter(({ commandId }) => commandId === culprit.commandId);
    const pids = new Set(command.map(({ pid }) => pid));
    const isCulpritAlive = command.some((process) => keyOf(process) === keyOf(culprit));
    const children = new Map<number, AgentProcess[]>([...pids].map((pid) => [pid, []]));
    const doomed = new Set<AgentProcess>();
    for (const process of command) {
      children.get(process.ppid)?.push(process);
      const isNewOrphan = !seen.has(keyOf(process)) && !pids.has(process.ppid);
      if (isVictim(process) || (isNewOrphan && cameFromVictim(process, isCulpritAlive))) doomed.add(process);
    }
    for (const { pid } of doomed) for (const child of children.get(pid) ?? []) doomed.add(child);
    for (const process of command) {
      seen.add(keyOf(process));
      if (doomed.has(process) && !process.spared) victims.add(keyOf(process));
      else bystanders.set(keyOf(process), process);
    }
    return [...doomed].filter(({ spared }) => !spared);
  };
}
