// The start and the end of an `openclaw` process, as the watchdog and the error handler need to know them.
import path from "node:path";
import { isMainThread } from "node:worker_threads";
import { handlerFrom } from "../../../src/settings/error-handler.ts";
import { modeFromEnv } from "../../../src/settings/mode.ts";
import { MARK_VARIABLE, parseMark } from "../../../src/store/mark.ts";
import { beginRun, liveRuns, moveRun, type Run, removeRun, wasSecond } from "../../../src/store/runs.ts";
import { ownIdentity } from "../../../src/system/identity.ts";
import { WATCHDOG_BUNDLE } from "../../../src/watchdog/launch.ts";
import type { Context } from "../../context/context.ts";
import { reportDeath } from "../../context/error-handler.ts";
import type { Runtime } from "../runtime.ts";
import { type Ending, isOpenClawEntry, reasonFor } from "./ending.ts";
import { onStopSignal } from "./stop-signals.ts";
import { keepWatchdog } from "./watchdog-keeper.ts";

const PART = "the record of this run";
/** OpenClaw's service allows a stop 330 s. A gateway that is still here after this took the signal as a restart. */
const LONGEST_STOP_MS = 360_000;

export interface Life {
  /** For a gateway: records its start, and keeps a watchdog running. */
  begin(): void;
  /** This process has started itself again, and the child is the gateway. */
  handOver(): void;
  end(ending: Ending): void;
}

export function createLife(runtime: Runtime, context: Context): Life {
  const { state } = context;
  let stopListening: (() => void) | undefined;
  let wasAskedToStop = false;
  const ownRun = (): Run | undefined => liveRuns(state).find(({ pid }) => pid === process.pid);

  function dropRunOf(pid: number): void {
    for (const run of liveRuns(state)) if (run.pid === pid) removeRun(state, run);
  }

  function enter(stage: "running" | "stopping"): void {
    if (runtime.successor) return;
    wasAskedToStop = stage === "stopping";
    if (wasAskedToStop) setTimeout(() => enter("running"), LONGEST_STOP_MS).unref();
    else {
      stopListening?.();
      stopListening = onStopSignal(() => enter("stopping"));
    }
    runtime.failOpen(PART, () => {
      const run = ownRun();
      if (run && run.stage !== stage) moveRun(state, run, stage);
    });
  }

  /** Returns the reason for the handler, which depends on what kind of gateway this was. */
  function endRun(ending: Ending): { reason: ReturnType<typeof reasonFor> } {
    const run = ownRun();
    const isSecond = run !== undefined && wasSecond(run, liveRuns(state));
    // A stop that overruns its time exits with an error, and is still a stop.
    const reason = wasAskedToStop && !ending.cause ? undefined : reasonFor(ending, !isSecond);
    if (run && (isSecond || ending.isLauncher)) removeRun(state, run);
    else if (run && reason && !wasAskedToStop) moveRun(state, run, "failed", reason);
    else if (run) moveRun(state, run, "stopped");
    return { reason };
  }

  return {
    begin() {
      const mode = modeFromEnv(process.env);
      if (mode === "off") return;
      const commandId = parseMark(process.env[MARK_VARIABLE])?.commandId;
      // If the agent started this gateway, what the gateway starts for itself must not pass for the agent's.
      delete process.env[MARK_VARIABLE];
      const [startedAt, handler] = [Math.round(performance.timeOrigin), handlerFrom(process.env)];
      const run: Run = { ...ownIdentity(), startedAt, stage: "running", mode, handler, commandId };
      runtime.failOpen(PART, () => {
        // A launcher may not yet have noticed that it is one.
        dropRunOf(process.ppid);
        // An older runtime in this process may have begun the run.
        if (!ownRun()) beginRun(state, run);
      });
      enter("running");
      keepWatchdog(runtime, context, () => {
        // A gateway that tried to hand over to a new process, and failed, goes on serving.
        if (!wasAskedToStop && liveRuns(state).length === 0) beginRun(state, run);
        // OpenClaw loads its .env file after the guard, and the watchdog must not kill where that says to observe.
        const mode = modeFromEnv(process.env);
        if (mode === run.mode) return;
        run.mode = mode;
        const own = ownRun();
        if (own) beginRun(state, { ...own, mode });
        runtime.onReport?.();
      });
    },
    handOver() {
      stopListening?.();
      if (isMainThread) dropRunOf(process.pid);
    },
    end(ending) {
      if (!isMainThread || (!runtime.runsGateway && !isOpenClawEntry(ending.entry))) return;
      const ended = runtime.runsGateway ? runtime.failOpen(PART, () => endRun(ending)) : undefined;
      const reason = ended ? ended.reason : reasonFor(ending, runtime.runsGateway);
      if (!reason || context.mode("on") === "off") return;
      const death = { reason, pid: process.pid, handler: ending.handler, isExitingGateway: runtime.runsGateway };
      reportDeath(context, path.join(runtime.folder, WATCHDOG_BUNDLE), death);
    },
  };
}
