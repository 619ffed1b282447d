import fs from "node:fs";
import type { Rules } from "../../src/settings/watchdog.ts";
import { readCommand } from "../../src/store/commands.ts";
import { storePath } from "../../src/store/folder.ts";
import { type GatewayStart, isOpen } from "../../src/store/gateway-starts.ts";
import { allowedCommands, commands as commandRecords, leftBehindRecord } from "../../src/store/kinds.ts";
import { stateIdOf } from "../../src/store/mark.ts";
import { isAlive, type ProcessIdentity } from "../../src/system/identity.ts";
import { orNothing } from "../../src/util/errors.ts";
import { groupBy } from "../../src/util/group-by.ts";
import { heavyWorkMatcher } from "../../src/watchdog/heavy-work.ts";
import { createLineage } from "../../src/watchdog/lineage.ts";
import { withoutInheritedSockets } from "../../src/watchdog/progress.ts";
import { type AgentProcess, type Gauge, type HostProcess, percentOf, type Sample } from "../../src/watchdog/sample.ts";
import { createDiskGauges } from "./disks.ts";
import type { Memory } from "./linux-memory.ts";
import type { System } from "./system.ts";

/** `ps` gives a start in whole seconds, and the gateway notes it a moment after. */
const START_SLACK_MS = 3000;

export type Sampler = ReturnType<typeof createSampler>;

export interface Scope {
  state: string;
  workspaces(): string[];
  /** The settings of the command's agent, or without a command the shared ones. */
  rules(commandId?: string): Rules;
  /** The records of the gateways' starts, oldest first. */
  runs(): GatewayStart[];
}

export function createSampler(system: System, scope: Scope) {
  const lineage = createLineage(stateIdOf(scope.state));
  const disksOf = createDiskGauges();
  let watched = new Set<number>();
  let cpu: ReturnType<System["cpuTimes"]> | undefined;
  const matchers = new WeakMap<Rules["heavyWork"], ReturnType<typeof heavyWorkMatcher>>();

  let all: ReadonlyMap<number, HostProcess> = new Map();
  /** What an earlier watchdog knew to be the agent's. The lineage needs it only for its first listing. */
  let remembered = orNothing(() => leftBehindRecord.read(scope.state))?.processes ?? [];

  function recorded(): Map<number, string> {
    const known = new Map(
      remembered.flatMap(({ pid, start, commandId }) => (all.get(pid)?.start === start ? [[pid, commandId]] : [])),
    );
    remembered = [];
    for (const id of system.hidesMarks ? commandRecords.keys(scope.state) : []) {
      const { pid = 0, startedAt = 0 } = readCommand(scope.state, id) ?? {};
      if (Math.abs((all.get(pid)?.startedAt ?? Number.NaN) - startedAt) < START_SLACK_MS) known.set(pid, id);
    }
    return known;
  }

  function gaugesWith(memory: Memory | undefined): Gauge[] {
    const tasks = system.tasks();
    return [
      ...(memory ? [{ rule: "out-of-memory", free: memory.free, total: memory.total } as const] : []),
      ...(tasks ? [{ rule: "process-limit", ...tasks } as const] : []),
      ...disksOf([scope.state, ...scope.workspaces()]),
    ];
  }

  /** An agent may have a heavy-work list of its own. */
  function matcherFor(commandId: string): ReturnType<typeof heavyWorkMatcher> {
    const list = scope.rules(commandId).heavyWork;
    const matcher = matchers.get(list) ?? heavyWorkMatcher([...list.programs, ...list.morePrograms]);
    matchers.set(list, matcher);
    return matcher;
  }

  /** Lists the agent's processes. With `skipCache`, their environments and command lines are read again. */
  function processes(skipCache = false): AgentProcess[] {
    const gateways = scope.runs().filter(isOpen);
    all = system.list(watched, skipCache);
    // Listing a missing folder throws, which costs more than this check.
    const hasAllowed = fs.existsSync(storePath(scope.state, "allowed"));
    const found = lineage(all, {
      recorded: recorded(),
      argvOf: system.argvOf,
      matcherFor,
      allowedCommands: orNothing(() => hasAllowed && allowedCommands.keys(scope.state)) || [],
      protectedPids: new Set([process.pid, ...gateways.map(({ pid }) => pid)]),
      protectedCommands: new Set(gateways.flatMap(({ commandId }) => commandId ?? [])),
    });
    watched = new Set(found.map(({ pid }) => pid));
    return found;
  }

  return {
    processes,
    /** Every process of the host, as of the last listing. */
    listed: (): HostProcess[] => [...all.values()],
    /** Reads only the host's gauges, which is cheap. */
    gauges: (): Gauge[] => gaugesWith(system.memory()),
    isRunning: (process: ProcessIdentity): boolean => system.isRunning(process) || isAlive(process),
    sample(hasPss = false): Sample {
      const measured = processes().flatMap((process) => {
        const usage = system.usageOf(process.pid);
        return usage ? { process, usage: hasPss ? { ...usage, pssBytes: system.pssOf?.(process.pid) } : usage } : [];
      });
      const commands = [...groupBy(measured, ({ process }) => process.commandId)].map(([id, members]) => {
        return { id, members: withoutInheritedSockets(members), record: readCommand(scope.state, id) };
      });
      const before = cpu;
      cpu = system.cpuTimes();
      const memory = system.memory();
      const gauges = gaugesWith(memory);
      const volumes = gauges.flatMap(({ folder, free, total }) =>
        folder ? { folder, percent: percentOf(total - free, total) } : [],
      );
      const busy = before && percentOf(cpu.busy - before.busy, cpu.total - before.total);
      const host = { cpu: busy, memory: memory?.percent, volumes };
      return { at: performance.now(), host, gauges, measured, commands, hasPss };
    },
  };
}
