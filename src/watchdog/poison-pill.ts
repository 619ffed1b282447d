import type { Rules } from "../settings/watchdog.ts";
import type { Evidence, Span } from "./rules.ts";
import { lastSpan } from "./rules.ts";
import { type Io, MB, percentOf, type Usage } from "./sample.ts";

/** An event loop wakes itself by writing this much to an eventfd and reading it back: 3 KB a second in a Node spinner. */
const WAKE_UP_BYTES = 8;
/** A computation spends well under this share of its time in the kernel, and a busy socket well over it. */
const SOCKET_TRAFFIC_PERCENT = 2;

/** Goes by the shape of the traffic and not its size, because one dot of progress is a sign of life. */
function movedBytes(before: Io, after: Io): boolean {
  const written = after.writtenBytes - before.writtenBytes;
  const read = after.readBytes - before.readBytes;
  const areWakeUps = written === (after.writes - before.writes) * WAKE_UP_BYTES && read % WAKE_UP_BYTES === 0;
  // One wake-up may be on its way at either end.
  return after.diskBytes !== before.diskBytes || !areWakeUps || Math.abs(written - read) > WAKE_UP_BYTES;
}

/** The kernel counts neither `send` and `recv` nor a GPU's work as a process's I/O. */
function mayHideTraffic({ readings, first, last }: Span): boolean {
  if (last.io?.holdsGpu || readings.some(({ io }) => io?.sockets !== last.io?.sockets)) return true;
  const inKernel = percentOf(last.systemMs - first.systemMs, last.ranMs - first.ranMs);
  return Boolean(last.io?.sockets) && inKernel >= SOCKET_TRAFFIC_PERCENT;
}

/** A process that has wanted a whole core, and moved no data, for the rule's time. */
export function poisonPill(history: Usage[], rule: Rules["poisonPill"]): Evidence | undefined {
  const span = lastSpan(history, rule.seconds);
  if (!span) return undefined;
  const { readings, first, last, ms } = span;
  const cpuPercent = percentOf(last.wantedMs - first.wantedMs, ms);
  if (cpuPercent <= rule.cpuPercent) return undefined;
  // On a crowded host even a half-idle process spends most of its time in the queue. Only its naps give it away.
  const isStarved = percentOf(last.ranMs - first.ranMs, ms) <= rule.cpuPercent;
  if (isStarved && last.naps - first.naps > (rule.napsPerSecond * ms) / 1000) return undefined;
  if (first.io && last.io && (movedBytes(first.io, last.io) || mayHideTraffic(span))) return undefined;
  const growthMb = (last.rssBytes - first.rssBytes) / MB;
  return { readings, seconds: ms / 1000, cpuPercent, growthMb, isPartial: !first.io || !last.io };
}
