import type { Redline } from "../events/host.ts";
import type { Rules } from "../settings/watchdog.ts";
import type { HostLoad } from "./sample.ts";

interface Episode {
  /** When the present stretch over the line began. */
  since?: number;
  lastOver: number;
  isTold: boolean;
}

/** Makes a function that gives the redlines whose episodes begin with each sample. */
export function trackRedlines(): (host: HostLoad, at: number, rule: Rules["redline"]) => Redline[] {
  const episodes = new Map<string, Episode>();

  return ({ cpu = 0, memory = 0, volumes }, at, rule) => {
    function begins(key: string, isOver: boolean, afterSeconds = 0): boolean {
      const episode = episodes.get(key) ?? { lastOver: at, isTold: false };
      if (!isOver) {
        episode.since = undefined;
        if (at - episode.lastOver >= rule.clearSeconds * 1000) episodes.delete(key);
        return false;
      }
      episodes.set(key, episode);
      episode.lastOver = at;
      episode.since ??= at;
      if (episode.isTold || at - episode.since < afterSeconds * 1000) return false;
      episode.isTold = true;
      return true;
    }

    const found: Redline[] = [];
    if (begins("cpu", cpu >= rule.cpuPercent, rule.cpuSeconds)) found.push({ resource: "cpu", percent: cpu });
    if (begins("memory", memory >= rule.memoryPercent)) found.push({ resource: "memory", percent: memory });
    for (const volume of volumes) {
      if (begins(volume.folder, volume.percent >= rule.diskPercent)) found.push({ resource: "disk", ...volume });
    }
    return found;
  };
}
