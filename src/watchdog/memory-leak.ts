import type { Rules } from "../settings/watchdog.ts";
import { type Evidence, lastWindow } from "./rules.ts";
import { MB, type Usage } from "./sample.ts";

/** Memory must grow in each of this many parts of the window. The default 10 s each outlasts a GC cycle. */
const PARTS = 6;
/** Allocators grow in uneven steps, so a part needs only this fraction of its even share of the threshold. */
const LEAST_SHARE = 0.25;

/** Peaks and troughs must both climb: a load that levels off has no new peaks, and a GC's sawtooth no new troughs. */
function climbsSteadily(sizes: number[], stepBytes: number): boolean {
  const parts = Array.from({ length: PARTS }, (_, i) =>
    sizes.slice(Math.floor((i * sizes.length) / PARTS), Math.floor(((i + 1) * sizes.length) / PARTS)),
  );
  return [Math.max, Math.min].every((extreme) =>
    parts
      .map((part) => part.reduce((a, b) => extreme(a, b)))
      .every((size, i, all) => size - (all[i - 1] ?? Number.NEGATIVE_INFINITY) >= stepBytes),
  );
}

/** Finds a busy process whose memory has grown throughout the rule's window. */
export function memoryLeak(history: Usage[], rule: Rules["memoryLeak"]): Evidence | undefined {
  const evidence = lastWindow(history, rule.seconds);
  if (!evidence || evidence.readings.length < PARTS) return undefined;
  const { readings, last } = evidence;
  if (evidence.demandPercent <= rule.cpuPercent || evidence.growthMb <= rule.growthMb) return undefined;
  const sizes = readings.map(({ rssBytes }) => rssBytes);
  const stepBytes = (LEAST_SHARE * rule.growthMb * MB) / PARTS;
  // Growth may have levelled off within the last part, which has no later part to show it.
  const isStillGrowing = last.rssBytes - (sizes.at(-1 - Math.floor(sizes.length / PARTS)) ?? 0) >= stepBytes;
  if (!isStillGrowing || !climbsSteadily(sizes, stepBytes)) return undefined;
  return { ...evidence, isIncomplete: last.countsMappedFiles };
}
