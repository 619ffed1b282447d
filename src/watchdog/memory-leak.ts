import type { Rules } from "../settings/watchdog.ts";
import type { Evidence } from "./rules.ts";
import { evidenceIn, lastSpan } from "./rules.ts";
import { MB, type Usage } from "./sample.ts";

/** Growth must show in each of this many parts of the window: 10 s each by default, longer than a collector's cycle. */
const PARTS = 6;
/** Of a part's even share of the threshold. Allocators grow in uneven steps, so the whole share is too much to ask. */
const LEAST_SHARE = 0.25;

/** Both the peaks and the troughs must climb: a load that levels off has no new peaks, and a sawtooth no new troughs. */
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

/** A busy process whose memory has grown all through the rule's time. */
export function memoryLeak(history: Usage[], rule: Rules["memoryLeak"]): Evidence | undefined {
  const span = lastSpan(history, rule.seconds);
  if (!span || span.readings.length < PARTS) return undefined;
  const { readings, last } = span;
  const evidence = evidenceIn(span);
  if (evidence.wantedPercent <= rule.cpuPercent || evidence.growthMb <= rule.growthMb) return undefined;
  const sizes = readings.map(({ rssBytes }) => rssBytes);
  const stepBytes = (LEAST_SHARE * rule.growthMb * MB) / PARTS;
  // The last part has no later one to show that it ended in a plateau.
  const isStillGrowing = last.rssBytes - (sizes.at(-1 - Math.floor(sizes.length / PARTS)) ?? 0) >= stepBytes;
  if (!isStillGrowing || !climbsSteadily(sizes, stepBytes)) return undefined;
  return { ...evidence, isPartial: last.countsMappedFiles };
}
