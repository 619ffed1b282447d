// Records the start and the end of an `openclaw` process, for the watchdog and the error handler.
import path from "node:path";
import { isMainThread } from "node:worker_threads";
import { isOpenClawEntry } from "../../../src/openclaw/entry.ts";
import { isPluginWanted } from "../../../src/openclaw/plugin.ts";
import { modeFromEnv } from "../../../src/settings/environment.ts";
import {
  type GatewayStart,
  liveStarts,
  removeStart,
  setStage,
  wasDuplicate,
  writeStart,
} from "../../../src/store/gateway-starts.ts";
import { MARK_VARIABLE } from "../../../src/store/mark.ts";
import { WATCHDOG_BUNDLE } from "../../../src/watchdog/launch.ts";
import type { Context } from "../../context/context.ts";
import { reportDeath } from "../../context/error-handler.ts";
import type { Runtime } from "../runtime.ts";
import type { ProcessEnding } from "./ending.ts";
import { reasonFor } from "./ending.ts";
import { editingStart, ownStart, recordOwnStart, removeStartOf } from "./own-start.ts";
import { onStopSignal } from "./stop-signal.ts";
import { detectUninstall, followInstall } from "./uninstall.ts";
import { keepWatchdog } from "./watchdog-keeper.ts";

/** OpenClaw's systemd unit has TimeoutStopSec=330. A gateway that is still alive after this long has restarted in place. */
const LONGEST_STOP_MS = 360_000;

export interface Life {
  /** For a gateway: records its start, and keeps a watchdog running. */
  begin(): void;
  /** This process turned out to be a launcher: it has respawned itself, and the child is the gateway. */
  handOver(): void;
  /** The gateway has started or stopped the plugin. A stop may be part of a restart, so the config decides. */
  followPlugin(): void;
  end(ending: ProcessEnding): void;
}

export function createLife(runtime: Runtime, context: Context): Life {
  const { state } = context;
  detectUninstall(runtime, state);
  let stopListening: (() => void) | undefined;
  let wasAskedToStop = false;
  let own: GatewayStart | undefined;

  /** OpenClaw loads its .env file after the guard has started. The watchdog must learn of a mode that is set there. */
  function noteMode(): void {
    const mode = runtime.solePlugin === "disabled" ? "off" : modeFromEnv(process.env);
    if (!own || mode === own.mode) return;
    own.mode = mode;
    runtime.onReport?.();
  }

  function enter(stage: "running" | "stopping"): void {
    if (runtime.successor) return;
    wasAskedToStop = stage === "stopping";
    if (wasAskedToStop) setTimeout(() => enter("running"), LONGEST_STOP_MS).unref();
    else {
      stopListening?.();
      stopListening = onStopSignal(() => enter("stopping"));
    }
    editingStart(runtime, () => {
      const start = ownStart(state);
      if (start && start.stage !== stage) setStage(state, start, stage);
    });
  }

  /** Returns the reason to give the error handler. A duplicate gateway's failure counts as a command's. */
  function recordEnd(ending: ProcessEnding): { reason: ReturnType<typeof reasonFor> } {
    const start = ownStart(state);
    const isDuplicate = start !== undefined && wasDuplicate(start, liveStarts(state));
    // A stop that overruns its time exits with an error, and is still a stop.
    const reason = wasAskedToStop && !ending.cause ? undefined : reasonFor(ending, !isDuplicate);
    if (start && (isDuplicate || ending.isLauncher)) removeStart(state, start);
    else if (start && reason && !wasAskedToStop) setStage(state, start, "failed", reason);
    else if (start) setStage(state, start, "stopped");
    return { reason };
  }

  return {
    begin() {
      const begun = recordOwnStart(runtime, state);
      own = begun;
      if (begun.stage === "off") return;
      followInstall(runtime, context);
      // If an agent's command started this gateway, the gateway's own children must not inherit that command's mark.
      delete process.env[MARK_VARIABLE];
      enter("running");
      keepWatchdog(runtime, context, () => {
        // A gateway that tried to hand over to a new process, and failed, goes on serving.
        if (!wasAskedToStop && liveStarts(state).length === 0) writeStart(state, begun);
        noteMode();
      });
    },
    followPlugin() {
      if (runtime.solePlugin) runtime.solePlugin = isPluginWanted(state) ? "enabled" : "disabled";
      noteMode();
    },
    handOver() {
      stopListening?.();
      if (isMainThread) removeStartOf(state, process.pid);
    },
    end(ending) {
      if (!isMainThread || (!runtime.runsGateway && !isOpenClawEntry(ending.entry))) return;
      const ended = runtime.runsGateway ? editingStart(runtime, () => recordEnd(ending)) : undefined;
      const reason = ended ? ended.reason : reasonFor(ending, runtime.runsGateway);
      if (!reason || context.mode("on") === "off") return;
      const death = { reason, pid: process.pid, handler: ending.handler, isExitingGateway: runtime.runsGateway };
      reportDeath(context, path.join(runtime.folder, WATCHDOG_BUNDLE), death);
    },
  };
}
