// When alerts went out. On disk, because a gateway in a crash loop would otherwise start each time with a clean slate.

import { alertTimes } from "../store/kinds.ts";
import { orNothing } from "../util/errors.ts";
import type { AuditEvent } from "./types.ts";

const HOUR_MS = 3_600_000;

/** Whether the guard acted. What it only observed is for `report`. */
export function deservesAlert(event: AuditEvent): boolean {
  if (event.event === "runaway") return event.outcome === "killed" || event.outcome === "survived";
  // A run that is only warned mostly finds its own way out.
  if (event.event === "stuck") return event.outcome === "ended";
  return (event.event === "loop" || event.event === "crash-loop") && event.outcome !== "observed";
}

/** Makes a function that says whether one more alert of a kind may go out now, and counts it. */
export function createAlertLimit(state: string): (kind: string, perHour: number, now: number) => boolean {
  // For a store that can't be written.
  const remembered = new Map<string, number[]>();

  return (kind, perHour, now) => {
    const known = remembered.get(kind) ?? orNothing(() => alertTimes.read(state, kind))?.times ?? [];
    const times = known.filter((time) => Math.abs(now - time) < HOUR_MS);
    if (times.length >= perHour) return false;
    times.push(now);
    try {
      alertTimes.write(state, kind, { times });
      remembered.delete(kind);
    } catch {
      remembered.set(kind, times);
    }
    return true;
  };
}
