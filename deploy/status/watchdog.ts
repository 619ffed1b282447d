import { isStale, type LiveWatchdog, liveWatchdog } from "../../src/store/watchdog-record.ts";
import { gentlest } from "../../src/util/mode.ts";
import { canWatch, platformLimits } from "../../src/watchdog/launch.ts";
import type { Check, Deployment, Remark } from "./section.ts";
import { info, ok, problem, warning } from "./section.ts";

/** A gateway that is busy starting may take this long to get its watchdog going. */
const START_MS = 30_000;

function checkHeartbeat(
  watchdog: LiveWatchdog | undefined,
  { settings, gateways, restartCommand }: Deployment,
): Remark {
  if (gentlest(settings.mode, settings.watchdog.mode) === "off") return info("off in the settings");
  if (watchdog) {
    const seconds = Math.max(0, Math.round((Date.now() - watchdog.heartbeat.getTime()) / 1000));
    const text = `PID ${watchdog.pid}${watchdog.starter ? "" : ", in the foreground"}, last heartbeat ${seconds} s ago`;
    if (!isStale(watchdog)) return ok(text);
    return problem(`${text}: it has hung`, `Run: kill -KILL ${watchdog.pid}`);
  }
  const guarded = gateways.filter(({ mode }) => mode !== "off");
  if (guarded.length === 0) return info("not running: it starts with a guarded gateway");
  if (guarded.every(({ startedAt }) => Date.now() - Date.parse(startedAt) < START_MS)) return info("starting");
  const next = `To see why, run: llm-stream-guard watchdog. To start it again: ${restartCommand}`;
  return problem("not running, though a guarded gateway is", next);
}

export const checkWatchdog: Check = (deployment) => {
  const watchdog = liveWatchdog(deployment.state);
  const limits = platformLimits(process.platform);
  const facts = { pid: watchdog?.pid ?? null, heartbeat: watchdog?.heartbeat ?? null, limits: limits ?? null };
  const remarks = canWatch(process.platform) ? [checkHeartbeat(watchdog, deployment)] : [];
  return { name: "watchdog", title: "Watchdog", facts, remarks: limits ? [...remarks, warning(limits)] : remarks };
};
