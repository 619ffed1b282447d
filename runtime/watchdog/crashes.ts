// Reports what a gateway can't report itself: that it was killed outright, or is in a crash loop.
import fs from "node:fs";
import { handlerFrom } from "../../src/settings/environment.ts";
import { storePath } from "../../src/store/folder.ts";
import * as store from "../../src/store/gateway-starts.ts";
import { crashLoopReport, handlerCalls } from "../../src/store/kinds.ts";
import { crashLoop } from "../../src/watchdog/crash-loop.ts";
import { crashLoopIncident } from "../../src/watchdog/incident.ts";
import type { Sample } from "../../src/watchdog/sample.ts";
import { reportDeath, startRunner } from "../context/error-handler.ts";
import { warn } from "../context/faults.ts";
import { fileIncident } from "./file-incident.ts";
import type { Watchdog } from "./watchdog.ts";

/** A pending call to the error handler that is this old has lost the process that was to make it. */
const ABANDONED_MS = 4000;

export function watchCrashes(watchdog: Watchdog): (sample: Sample) => void {
  const { state, context } = watchdog;
  /** When a crash loop was last reported. It is also stored, for the next watchdog. */
  let reportedAt = 0;
  /** The pending calls already retried. One whose file can't be removed must not be retried with every sample. */
  let retried: string[] = [];

  /** The stored handler is used only if this user owns the store, so that another user can't plant a program. */
  function handlerOf(run: store.GatewayStart): string | undefined {
    const isOwn = fs.statSync(storePath(state)).uid === process.getuid?.();
    return (isOwn && run.handler) || handlerFrom(process.env);
  }

  function recordExit(run: store.GatewayStart): void {
    if (store.wasDuplicate(run, store.liveStarts(state))) store.removeStart(state, run);
    else if (run.stage === "stopping") store.setStage(state, run, "stopped");
    else if (store.setStage(state, run, "killed")) {
      warn(`the gateway with PID ${run.pid} was killed outright`);
      reportDeath(context, watchdog.bundle, { reason: "gateway_killed", pid: run.pid, handler: handlerOf(run) });
    }
  }

  return ({ host, measured }) => {
    const pending = watchdog.failOpen("the error handler", () => handlerCalls.keys(state)) ?? [];
    const abandoned = pending.filter((name) => Date.now() - Number.parseInt(name, 10) >= ABANDONED_MS);
    for (const name of abandoned) if (!retried.includes(name)) startRunner(watchdog.bundle, state, name);
    retried = abandoned;
    for (const run of watchdog.runs()) if (store.isOpen(run) && !watchdog.sampler.isRunning(run)) recordExit(run);
    const rule = watchdog.rules().crashLoop;
    if (!crashLoop(watchdog.runs(), Date.now(), reportedAt, rule)) return;
    const loop = crashLoop(watchdog.runs(), Date.now(), crashLoopReport.read(state)?.at ?? 0, rule);
    const last = loop?.runs.at(-1);
    if (!loop || !last) return;
    reportedAt = Date.now();
    watchdog.failOpen("the crash-loop record", () => crashLoopReport.write(state, { at: reportedAt }));
    const outcome = rule.action === "report" ? "reported" : watchdog.mode() === "on" ? "incident" : "observed";
    const orphans = measured.map(({ process }) => process);
    const body = crashLoopIncident(loop, rule.seconds, orphans);
    const incident = outcome === "incident" ? fileIncident(watchdog, context, { ...body, host }) : undefined;
    warn(`crash-loop: ${body.summary}${incident ? ` See ${incident}` : ""}`);
    context.audit({ event: "crash-loop", outcome, restarts: loop.restarts, seconds: rule.seconds, incident });
    reportDeath(context, watchdog.bundle, { reason: "crash_loop", pid: last.pid, handler: handlerOf(last) });
  };
}
