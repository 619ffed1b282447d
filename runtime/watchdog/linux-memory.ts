import { numberField, readText } from "../../src/system/proc.ts";
import { sum } from "../../src/util/sum.ts";
import { type Gauge, percentOf } from "../../src/watchdog/sample.ts";
import { findCgroups, limitIn } from "./linux-cgroups.ts";

/** The files of cgroup v2 and v1, and the reclaimable parts in memory.stat (the kernel's admin guide, "cgroup"). */
const V2 = { limit: "memory.max", used: "memory.current", cache: ["active_file", "inactive_file", "slab_reclaimable"] };
const V1 = {
  limit: "memory.limit_in_bytes",
  used: "memory.usage_in_bytes",
  cache: ["total_active_file", "total_inactive_file"],
};

export interface Memory extends Pick<Gauge, "free" | "total"> {
  /** The highest share that is not available, of the host's memory or of a cgroup's. Swap is left out. */
  percent: number;
}

/** How much more a cgroup may swap out. cgroup v1 limits the sum of memory and swap. */
function swapRoom(folder: string, isV1: boolean, memoryRoom: number): number {
  const [limit, used] = isV1 ? ["memsw.limit_in_bytes", "memsw.usage_in_bytes"] : ["swap.max", "swap.current"];
  const room = limitIn(`${folder}/memory.${limit}`) - Number(readText(`${folder}/memory.${used}`) ?? 0);
  return Math.max(0, isV1 ? room - memoryRoom : room);
}

/** ZFS shrinks its cache to `c_min` on demand, yet MemAvailable leaves it out (zfs_arc_min in zfs(4)). */
function reclaimableArc(stats: string): number {
  const bytes = (name: string): number => Number(new RegExp(`^${name} +\\d+ +(\\d+)`, "m").exec(stats)?.[1] ?? 0);
  return Math.max(0, bytes("size") - bytes("c_min"));
}

/** Makes a function that returns the available memory, free swap included, under the tightest limit that applies. */
export function createMemoryGauge(root: string): () => Memory | undefined {
  const { isV1, folders: all } = findCgroups(root, "memory");
  const files = isV1 ? V1 : V2;
  const folders = all.filter((folder) => readText(`${folder}/${files.limit}`));
  const arcStats = `${root}/proc/spl/kstat/zfs/arcstats`;
  const hasZfs = Boolean(readText(arcStats));
  return () => {
    const info = readText(`${root}/proc/meminfo`);
    const [total, unused, swap = 0] = ["MemTotal", "MemAvailable", "SwapFree"].map((name) => {
      const kilobytes = numberField(info, name);
      return kilobytes && kilobytes * 1024;
    });
    if (total === undefined || unused === undefined) return undefined;
    const available = unused + (hasZfs ? reclaimableArc(readText(arcStats) ?? "") : 0);
    const memory = { total, free: available + swap, percent: percentOf(total - available, total) };
    for (const folder of folders) {
      const limit = limitIn(`${folder}/${files.limit}`);
      if (!(limit < total)) continue;
      const stat = readText(`${folder}/memory.stat`);
      const charged = Number(readText(`${folder}/${files.used}`) ?? 0);
      const used = charged - sum(files.cache, (name) => numberField(stat, name) ?? 0);
      const free = limit - used + (swap && Math.min(swap, swapRoom(folder, isV1, limit - charged)));
      if (free < memory.free) Object.assign(memory, { total: limit, free });
      memory.percent = Math.max(memory.percent, percentOf(used, limit));
    }
    return memory;
  };
}
