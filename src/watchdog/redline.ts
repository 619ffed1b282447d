import type { Redline } from "../events/kinds/host.ts";
import type { Rules } from "../settings/watchdog.ts";
import type { HostLoad } from "./sample.ts";

interface RedlineEpisode {
  /** When usage last rose over the line. Unset while it is below. */
  since?: number;
  lastOver: number;
  isReported: boolean;
}

/** Makes a function that takes each sample and returns the redlines that were newly crossed. */
export function trackRedlines(): (host: HostLoad, at: number, rule: Rules["redline"]) => Redline[] {
  const episodes = new Map<string, RedlineEpisode>();

  return ({ cpu = 0, memory = 0, volumes }, at, rule) => {
    function begins(key: string, isOver: boolean, afterSeconds = 0): boolean {
      const episode = episodes.get(key) ?? { lastOver: at, isReported: false };
      if (!isOver) {
        episode.since = undefined;
        if (at - episode.lastOver >= rule.clearSeconds * 1000) episodes.delete(key);
        return false;
      }
      episodes.set(key, episode);
      episode.lastOver = at;
      episode.since ??= at;
      if (episode.isReported || at - episode.since < afterSeconds * 1000) return false;
      episode.isReported = true;
      return true;
    }

    const found: Redline[] = [];
    if (begins("cpu", cpu >= rule.cpuPercent, rule.cpuSeconds)) found.push({ resource: "cpu", percent: cpu });
    if (begins("memory", memory >= rule.memoryPercent)) found.push({ resource: "memory", percent: memory });
    const disks = volumes.filter(({ folder, percent }) => begins(folder, percent >= rule.diskPercent));
    return [...found, ...disks.map((volume): Redline => ({ resource: "disk", ...volume }))];
  };
}
