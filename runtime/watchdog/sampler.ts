import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { orNothing } from "../../src/errors.ts";
import type { Consumer } from "../../src/events/host.ts";
import type { Rules } from "../../src/settings/watchdog.ts";
import { stateIdOf } from "../../src/store/mark.ts";
import { isOpen, type Run } from "../../src/store/runs.ts";
import { isAlive, type ProcessIdentity } from "../../src/system/identity.ts";
import { heavyWorkMatcher } from "../../src/watchdog/heavy-work.ts";
import { createLineage } from "../../src/watchdog/lineage.ts";
import type { Measured } from "../../src/watchdog/runaways.ts";
import type { AgentProcess, HostLoad, Volume } from "../../src/watchdog/sample.ts";
import { MB, percentOf } from "../../src/watchdog/sample.ts";
import type { System } from "./system.ts";

/** Long enough for a busy process to gather some of the kernel's 10 ms ticks. */
const CENSUS_MS = 300;
const HEAVIEST = 5;

export interface Sample {
  at: number;
  host: HostLoad;
  measured: Measured[];
}

export interface Sampler {
  sample(): Sample;
  /** The agent's processes alone. With `afresh`, their environments and command lines are read again. */
  processes(afresh?: boolean): AgentProcess[];
  isRunning(process: ProcessIdentity): boolean;
  heaviest(by: "cpuPercent" | "rssMb"): Promise<Consumer[]>;
}

export interface Scope {
  state: string;
  workspace(): string;
  rules(): Rules;
  /** The gateways' runs, oldest first. */
  runs(): Run[];
}

/** As `df` counts: what is reserved for root is neither used nor free. */
function volumesOf(folders: string[]): Volume[] {
  const byDevice = new Map<number, Volume>();
  for (const folder of folders) {
    orNothing(() => {
      let existing = folder;
      while (!fs.existsSync(existing)) existing = path.dirname(existing);
      const { dev } = fs.statSync(existing);
      if (byDevice.has(dev)) return;
      const { blocks, bfree, bavail } = fs.statfsSync(existing);
      byDevice.set(dev, { folder, percent: percentOf(blocks - bfree, blocks - bfree + bavail) });
    });
  }
  return [...byDevice.values()];
}

export function createSampler(system: System, scope: Scope): Sampler {
  const lineage = createLineage(stateIdOf(scope.state));
  let watched = new Set<number>();
  let cpu: ReturnType<System["cpuTimes"]> | undefined;
  let heavy: { list: Rules["heavyWork"]; entryOf: ReturnType<typeof heavyWorkMatcher> } | undefined;

  function processes(afresh = false): AgentProcess[] {
    const list = scope.rules().heavyWork;
    if (heavy?.list !== list) heavy = { list, entryOf: heavyWorkMatcher([...list.programs, ...list.morePrograms]) };
    const gateways = scope.runs().filter(isOpen);
    const found = lineage(system.list(watched, afresh), {
      argvOf: system.argvOf,
      heavyEntryOf: heavy.entryOf,
      protectedPids: new Set([process.pid, ...gateways.map(({ pid }) => pid)]),
      protectedCommands: new Set(gateways.flatMap(({ commandId }) => commandId ?? [])),
    });
    watched = new Set(found.map(({ pid }) => pid));
    return found;
  }

  return {
    processes,
    isRunning: (process) => system.isRunning(process) || isAlive(process),
    sample() {
      const measured = processes().flatMap((process) => {
        const usage = system.usageOf(process.pid);
        return usage ? { process, usage } : [];
      });
      const before = cpu;
      cpu = system.cpuTimes();
      const host = {
        cpu: before && percentOf(cpu.busy - before.busy, cpu.total - before.total),
        memory: system.memoryPercent(),
        volumes: volumesOf([scope.state, scope.workspace()]),
      };
      return { at: performance.now(), host, measured };
    },
    async heaviest(by) {
      const began = performance.now();
      const before = new Map(system.census().map(({ pid, ranMs }) => [pid, ranMs]));
      await sleep(CENSUS_MS);
      const elapsedMs = performance.now() - began;
      const consumers = system.census().map(({ pid, name, ranMs, rssBytes }) => {
        const cpuPercent = Math.round(percentOf(ranMs - (before.get(pid) ?? 0), elapsedMs));
        return { pid, name, cpuPercent, rssMb: Math.round(rssBytes / MB) };
      });
      return consumers.sort((a, b) => b[by] - a[by] || b.rssMb - a.rssMb).slice(0, HEAVIEST);
    },
  };
}
