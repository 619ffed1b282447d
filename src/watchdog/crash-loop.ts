import type { Rules } from "../settings/watchdog.ts";
import type { GatewayStart } from "../store/gateway-starts.ts";

export interface CrashLoop {
  /** The gateway starts that ended in a crash and those that followed them, oldest first. */
  runs: GatewayStart[];
  restarts: number;
}

const hasCrashed = (run: GatewayStart | undefined): boolean => run?.stage === "killed" || run?.stage === "failed";

/** Finds a crash loop in the gateway's starts, oldest first. Times are by the wall clock. */
export function crashLoop(
  runs: GatewayStart[],
  now: number,
  reportedAt: number,
  rule: Rules["crashLoop"],
): CrashLoop | undefined {
  // A clock that was set back leaves times in the future, which must neither count nor silence the rule.
  const isWithin = (time: number, seconds: number): boolean => time <= now && now - time < seconds * 1000;
  const restarts = runs.filter((run, i) => hasCrashed(runs[i - 1]) && isWithin(run.startedAt, rule.seconds));
  const [first, last] = [restarts[0], restarts.at(-1)];
  if (!first || !last || restarts.length < rule.restarts) return undefined;
  if (isWithin(reportedAt, rule.cooldownSeconds) || (last.startedAt <= reportedAt && reportedAt <= now))
    return undefined;
  return { runs: runs.slice(runs.indexOf(first) - 1), restarts: restarts.length };
}
