// Lists what finished commands have left running, such as a headless browser. An idle process breaks no rule.
import { sum } from "../util/sum.ts";
import { type AgentProcess, type CommandSample, MB, type ProcessSample, processesOf } from "./sample.ts";
import { treesOf } from "./victims.ts";
import { nameOf } from "./wording.ts";

/** One process tree, named after its root. */
export interface LeftBehind {
  pid: number;
  program: string;
  processes: number;
  ageSeconds: number;
  rssMb: number;
}

/** The root processes of commands that have ended. A command whose root is a gateway's child is still running. */
export const orphansIn = (commands: CommandSample[], gateways: number[]): AgentProcess[] =>
  commands.flatMap(({ members, record }) => {
    const pids = new Set(members.map(({ process }) => process.pid));
    if ((record && pids.has(record.pid)) || members.some(({ process }) => process.isHarnessChild)) return [];
    const tops = members.filter(({ process: { ppid } }) => !pids.has(ppid));
    const isRunning = record && tops.some(({ process }) => gateways.includes(process.ppid));
    return isRunning ? [] : processesOf(tops);
  });

export function leftBehind(orphans: AgentProcess[], measured: ProcessSample[], now: number): LeftBehind[] {
  const all = measured.map(({ process }) => ({ ...process, spared: undefined }));
  const rss = new Map(measured.map(({ process, usage }) => [process.pid, usage.rssBytes]));
  return orphans.map(({ pid, name, startedAt }) => {
    const tree = treesOf((process) => process.pid === pid, all);
    const rssMb = Math.round(sum(tree, (process) => rss.get(process.pid) ?? 0) / MB);
    const ageSeconds = Math.max(0, Math.round((now - startedAt) / 1000));
    return { pid, program: name, processes: tree.length, ageSeconds, rssMb };
  });
}

function ageOf(seconds: number): string {
  const units = Object.entries({ d: 86_400, h: 3600, min: 60 });
  const [unit, size] = units.find(([, each]) => seconds >= 2 * each) ?? ["s", 1];
  return `${Math.floor(seconds / size)} ${unit}`;
}

export const leftBehindText = ({ pid, program, processes, ageSeconds, rssMb }: LeftBehind): string =>
  `${nameOf({ name: program, pid })}${processes > 1 ? ` and ${processes - 1} more` : ""}: ${ageOf(ageSeconds)} old, ${rssMb} MB`;
