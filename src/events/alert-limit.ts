// The hourly limit on alerts. Their times are stored, or a gateway in a crash loop would count from 0 at each start.
import { alertTimes } from "../store/kinds.ts";
import { orNothing } from "../util/errors.ts";

const HOUR_MS = 3_600_000;

/** Makes a function that says whether one more alert of a kind may go out now, and counts it. */
export function createAlertLimit(state: string): (kind: string, perHour: number, now: number) => boolean {
  // Holds the times while the store can't be written.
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
