import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Consumer } from "../../src/events/kinds/host.ts";
import type { Rules } from "../../src/settings/watchdog.ts";
import { readCommand } from "../../src/store/commands.ts";
import { type GatewayStart, isOpen } from "../../src/store/gateway-starts.ts";
import { commands as commandRecords, leftBehindRecord } from "../../src/store/kinds.ts";
import { stateIdOf } from "../../src/store/mark.ts";
import { isAlive, type ProcessIdentity } from "../../src/system/identity.ts";
import { orNothing } from "../../src/util/errors.ts";
import type { Snapshot } from "../../src/watchdog/cause.ts";
import { heavyWorkMatcher } from "../../src/watchdog/heavy-work.ts";
import { createLineage } from "../../src/watchdog/lineage.ts";
import { withoutInheritedSockets } from "../../src/watchdog/progress.ts";
import type {
  AgentProcess,
  CommandSample,
  Gauge,
  HostLoad,
  HostProcess,
  ProcessSample,
  Volume,
} from "../../src/watchdog/sample.ts";
import { MB, percentOf } from "../../src/watchdog/sample.ts";
import type { Memory } from "./linux-memory.ts";
import type { System } from "./system.ts";

/** Long enough for a busy process to gather some of the kernel's 10 ms ticks. */
const MEASURE_MS = 300;
const HEAVIEST = 5;
/** `ps` gives a start in whole seconds, and the gateway notes it a moment after. */
const START_SLACK_MS = 3000;

export interface Sample extends Snapshot {
  host: HostLoad;
  /** The processes of all the commands. */
  measured: ProcessSample[];
}

export interface Sampler {
  sample(): Sample;
  /** Reads only the host's gauges, which is cheap. */
  gauges(): Gauge[];
  /** Every process of the host, as of the last listing. */
  listed(): HostProcess[];
  /** Lists the agent's processes. With `skipCache`, their environments and command lines are read again. */
  processes(skipCache?: boolean): AgentProcess[];
  isRunning(process: ProcessIdentity): boolean;
  heaviest(by: "cpuPercent" | "rssMb"): Promise<Consumer[]>;
}

export interface Scope {
  state: string;
  workspaces(): string[];
  /** The settings of the command's agent, or without a command the shared ones. */
  rules(commandId?: string): Rules;
  /** The records of the gateways' starts, oldest first. */
  runs(): GatewayStart[];
}

/** One gauge for each volume. As in `df`, the blocks reserved for root are neither used nor free. */
function disksOf(folders: string[]): Gauge[] {
  const byDevice = new Map<number, Gauge>();
  for (const folder of new Set(folders)) {
    orNothing(() => {
      let existing = folder;
      while (!fs.existsSync(existing)) existing = path.dirname(existing);
      const { dev: device } = fs.statSync(existing);
      if (byDevice.has(device)) return;
      const { blocks, bfree, bavail, bsize } = fs.statfsSync(existing);
      byDevice.set(device, {
        rule: "disk-full",
        folder,
        device,
        free: bavail * bsize,
        total: (blocks - bfree + bavail) * bsize,
      });
    });
  }
  return [...byDevice.values()];
}

const volumeOf = ({ folder, free, total }: Gauge): Volume[] =>
  folder ? [{ folder, percent: percentOf(total - free, total) }] : [];

export function createSampler(system: System, scope: Scope): Sampler {
  const lineage = createLineage(stateIdOf(scope.state));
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
  function matcherFor(commandId?: string): ReturnType<typeof heavyWorkMatcher> {
    const list = scope.rules(commandId).heavyWork;
    const matcher = matchers.get(list) ?? heavyWorkMatcher([...list.programs, ...list.morePrograms]);
    matchers.set(list, matcher);
    return matcher;
  }

  function processes(skipCache = false): AgentProcess[] {
    const gateways = scope.runs().filter(isOpen);
    all = system.list(watched, skipCache);
    const found = lineage(all, {
      recorded: recorded(),
      argvOf: system.argvOf,
      heavyEntryOf: matcherFor(),
      protectedPids: new Set([process.pid, ...gateways.map(({ pid }) => pid)]),
      protectedCommands: new Set(gateways.flatMap(({ commandId }) => commandId ?? [])),
    });
    watched = new Set(found.map(({ pid }) => pid));
    return withOwnHeavyWork(found);
  }

  /** The lineage knows one list of heavy work. It gives each process after its parent. */
  function withOwnHeavyWork(found: AgentProcess[]): AgentProcess[] {
    const heavyByPid = new Map<number, string | undefined>();
    return found.map((process) => {
      const own = matcherFor(process.commandId);
      if (own === matcherFor()) return process;
      const heavy = own(process.name, process.argv) ?? heavyByPid.get(process.ppid);
      heavyByPid.set(process.pid, heavy);
      return { ...process, heavy };
    });
  }

  return {
    processes,
    listed: () => [...all.values()],
    gauges: () => gaugesWith(system.memory()),
    isRunning: (process) => system.isRunning(process) || isAlive(process),
    sample() {
      const measured = processes().flatMap((process) => {
        const usage = system.usageOf(process.pid);
        return usage ? { process, usage } : [];
      });
      const commands = new Map<string, CommandSample>();
      for (const member of measured) {
        const id = member.process.commandId;
        if (!commands.has(id)) commands.set(id, { id, members: [], record: readCommand(scope.state, id) });
        commands.get(id)?.members.push(member);
      }
      for (const command of commands.values()) command.members = withoutInheritedSockets(command.members);
      const before = cpu;
      cpu = system.cpuTimes();
      const memory = system.memory();
      const gauges = gaugesWith(memory);
      const busy = before && percentOf(cpu.busy - before.busy, cpu.total - before.total);
      const host = { cpu: busy, memory: memory?.percent, volumes: gauges.flatMap(volumeOf) };
      return { at: performance.now(), host, gauges, measured, commands: [...commands.values()] };
    },
    async heaviest(by) {
      const began = performance.now();
      const before = new Map(system.usageOfAll().map(({ pid, cpuMs }) => [pid, cpuMs]));
      await sleep(MEASURE_MS);
      const elapsedMs = performance.now() - began;
      const consumers = system.usageOfAll().map(({ pid, name, cpuMs, rssBytes }) => {
        const cpuPercent = Math.round(percentOf(cpuMs - (before.get(pid) ?? 0), elapsedMs));
        return { pid, name, cpuPercent, rssMb: Math.round(rssBytes / MB) };
      });
      return consumers.sort((a, b) => b[by] - a[by] || b.rssMb - a.rssMb).slice(0, HEAVIEST);
    },
  };
}
