// Which of the agent's processes is using up what the host is short of, if one is.

import { commandIn } from "../openclaw/exec.ts";
import { keyOf } from "../system/identity.ts";
import { sum } from "../util/sum.ts";
import { noTotals } from "./busy-command.ts";
import { gaugeKey } from "./margins.ts";
import { hasLoop, isShell } from "./programs.ts";
import { evidenceIn, type Finding } from "./rules.ts";
import type { AgentProcess, CommandSample, Gauge, ProcessSample, Usage, WrittenFile } from "./sample.ts";
import { ancestry } from "./victims.ts";

/** A command is the cause only if it took at least this share of what went. */
const LEAST_SHARE = 0.5;
/** And only if, at its pace, it takes the rest within this time. */
const HORIZON_MS = 600_000;
/** A count of written bytes that is this many times what a volume lost is of writes that went elsewhere. */
const MOST_WRITTEN_PER_LOST = 4;
/** The span over which growth is measured is at least this long. */
export const BASELINE_MS = 1000;

/** The host and the agent's commands at one time. */
export interface Snapshot {
  at: number;
  gauges: Gauge[];
  commands: CommandSample[];
}

/** What a command holds of something, what it took of that since the baseline, and what each member took. */
interface Use {
  held: number;
  taken: number;
  takenBy(member: ProcessSample): number;
}

/** Memory, and processes. A collector's sawtooth is no growth, so only what lies above its earlier peaks counts. */
function levelUse(levelOf: (usage: Usage) => number, now: CommandSample, earlier: (CommandSample | undefined)[]): Use {
  const totalOf = (command?: CommandSample): number => sum(command?.members ?? [], ({ usage }) => levelOf(usage));
  const before = usageIn(earlier.at(-1));
  const held = totalOf(now);
  const taken = held > Math.max(...earlier.map(totalOf)) ? held - totalOf(earlier.at(-1)) : 0;
  return { held, taken, takenBy: ({ process, usage }) => levelOf(usage) - sum(before(process), levelOf) };
}

/** Makes a function that gives a process's earlier usage, as a list of one or none. */
function usageIn(command: CommandSample | undefined): (process: AgentProcess) => Usage[] {
  const known = new Map(command?.members.map(({ process, usage }) => [keyOf(process), [usage]]));
  return (process) => known.get(keyOf(process)) ?? [];
}

function diskUse({ device }: Gauge, lost: number, now: CommandSample, earlier: CommandSample | undefined): Use {
  const before = usageIn(earlier);
  const filesOf = (usage: Usage): WrittenFile[] => usage.io?.writing.filter((file) => file.device === device) ?? [];
  const bytesIn = (command?: CommandSample): number => {
    const files = command?.members.flatMap(({ usage }) => filesOf(usage)) ?? [];
    return sum([...new Map(files.map(({ inode, bytes }) => [inode, bytes])).values()]);
  };
  const hasPrinted = (now.record?.printedAt ?? 0) > (earlier?.record?.printedAt ?? 0);

  function takenBy({ process, usage }: ProcessSample): number {
    const { io } = usage;
    const isOpen = filesOf(usage).length > 0;
    // One that writes many files, each in a moment, is taken to write where it works.
    if (!io || !(isOpen || (io.writing.length === 0 && io.device === device))) return 0;
    const since = (key: "diskWrittenBytes" | "writtenBytes"): number =>
      io[key] - sum(before(process), (old) => old.io?.[key] ?? 0);
    // tmpfs and ZFS count no writes to storage. The other count takes in what is printed.
    return since("diskWrittenBytes") || (isOpen || !hasPrinted ? since("writtenBytes") : 0);
  }

  const written = sum(now.members, takenBy);
  const grown = Math.min(written, bytesIn(now) - bytesIn(earlier));
  const taken =
    grown >= LEAST_SHARE * lost ? grown : written <= MOST_WRITTEN_PER_LOST * lost ? Math.min(written, lost) : 0;
  return {
    held: Math.max(
      bytesIn(now),
      sum(now.members, ({ usage }) => usage.io?.writtenBytes ?? 0),
    ),
    taken,
    takenBy,
  };
}

const greatest = <T>(items: T[], sizeOf: (item: T) => number): T | undefined =>
  items.reduce<T | undefined>(
    (best, item) => (best === undefined || sizeOf(item) > sizeOf(best) ? item : best),
    undefined,
  );

/** The outermost shell above a writer whose command line has a loop, which would only start it again. */
const respawnerOf = (writer: AgentProcess, { members }: CommandSample): AgentProcess | undefined =>
  ancestry(
    writer,
    members.map(({ process }) => process),
  ).findLast((each) => isShell(each) && hasLoop(commandIn(each.argv.at(-1) ?? "")));

/** `earlier` is oldest first. `struck` has the commands that have already lost a writer to this rule. */
export function causeOf(
  gauge: Gauge,
  now: Snapshot,
  earlier: Snapshot[],
  struck: ReadonlySet<string>,
): Finding | undefined {
  const old = earlier.filter(({ at }, i) => i === 0 || now.at - at >= BASELINE_MS);
  const baseline = old.at(-1);
  const lost = (baseline?.gauges.find((each) => gaugeKey(each) === gaugeKey(gauge))?.free ?? 0) - gauge.free;
  if (!baseline || lost <= 0) return undefined;
  const { rule } = gauge;
  const uses = now.commands.map((command) => {
    const past = old.map(({ commands }) => commands.find(({ id }) => id === command.id));
    const levelOf = (usage: Usage): number => (rule === "process-limit" ? usage.threads : usage.rssBytes);
    const use = rule === "disk-full" ? diskUse(gauge, lost, command, past.at(-1)) : levelUse(levelOf, command, past);
    return { command, before: usageIn(past.at(-1)), ...use };
  });
  const top = greatest(uses, ({ taken }) => taken);
  const ms = now.at - baseline.at;
  // A small job on a host that others have filled is not what ails it.
  if (!top || top.taken < LEAST_SHARE * lost || top.held < gauge.free || (top.taken / ms) * HORIZON_MS < gauge.free)
    return undefined;

  const { command, before, taken, takenBy } = top;
  const { process, usage } = greatest(command.members, takenBy) as ProcessSample;
  const first = before(process)[0] ?? { ...noTotals(baseline.at) };
  const evidence = evidenceIn({ readings: [first, usage], first, last: usage, ms });
  const threads = (members: ProcessSample[]): number => sum(members, (each) => each.usage.threads);
  const isBuild =
    rule === "process-limit" &&
    2 * threads(command.members.filter((each) => each.process.heavy)) >= threads(command.members);
  // Where many small processes hold the memory, the end of one frees too little.
  const takesCommand = {
    "process-limit": true,
    "disk-full": struck.has(command.id),
    "out-of-memory": usage.rssBytes < gauge.free,
  }[rule];
  const culprit = (rule === "disk-full" && !process.spared && respawnerOf(process, command)) || process;
  return {
    rule,
    process: culprit,
    evidence,
    seconds: ms / 1000,
    cpuSeconds: 0,
    danger: { gauge, taken, takesCommand, isBuild },
  };
}
