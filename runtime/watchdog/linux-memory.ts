import path from "node:path";
import { figure, readText } from "../../src/system/proc.ts";
import { percentOf } from "../../src/watchdog/sample.ts";

/** The files of the two cgroup versions, and the lines of memory.stat that count what the kernel can take back. */
const V2 = { limit: "memory.max", used: "memory.current", cache: ["active_file", "inactive_file", "slab_reclaimable"] };
const V1 = {
  limit: "memory.limit_in_bytes",
  used: "memory.usage_in_bytes",
  cache: ["total_active_file", "total_inactive_file"],
};

/** This process's memory cgroup and those above it. A container sees its own at the top, under the host's name or none. */
function findGroups(root: string) {
  const text = readText(`${root}/proc/self/cgroup`) ?? "";
  const v1 = /^\d+:(?:[^:]*,)?memory(?:,[^:]*)?:(.*)$/m.exec(text)?.[1];
  const names = (v1 ?? /^0::(.*)$/m.exec(text)?.[1] ?? "").split("/").filter(Boolean);
  const top = `${root}/sys/fs/cgroup${v1 === undefined ? "" : "/memory"}`;
  const folders = [top, ...names.map((_, i) => path.join(top, ...names.slice(0, i + 1)))];
  const files = v1 === undefined ? V2 : V1;
  return { files, folders: folders.filter((folder) => readText(`${folder}/${files.limit}`)) };
}

/** Makes a function that gives the share of memory that is not available, under the tightest limit that applies. */
export function createMemoryGauge(root: string): () => number | undefined {
  const { files, folders } = findGroups(root);
  return () => {
    const info = readText(`${root}/proc/meminfo`);
    const [totalKb, availableKb] = [figure(info, "MemTotal"), figure(info, "MemAvailable")];
    if (totalKb === undefined || availableKb === undefined) return undefined;
    const shares = folders.flatMap((folder) => {
      const limit = Number(readText(`${folder}/${files.limit}`));
      // "No limit" is `max`, or a huge number.
      if (!(limit < totalKb * 1024)) return [];
      const stat = readText(`${folder}/memory.stat`);
      const cache = files.cache.reduce((sum, name) => sum + (figure(stat, name) ?? 0), 0);
      return percentOf(Number(readText(`${folder}/${files.used}`) ?? 0) - cache, limit);
    });
    return Math.max(percentOf(totalKb - availableKb, totalKb), ...shares);
  };
}
