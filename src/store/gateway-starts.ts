// Each start of a gateway, and how it ended. This is stored because a crash may take the watchdog with it.
// The stage is part of the key: a rename works on a full disk, and of two processes that race only one succeeds.
import { isAlive, type ProcessIdentity } from "../system/identity.ts";
import type { Mode } from "../util/mode.ts";
import { gatewayStarts } from "./kinds.ts";

/**
 * `stopping`: it was asked to stop. `failed`: it exited with an error. `killed`: it ended without running its exit
 * listeners. `off`: it started with LLM_STREAM_GUARD=off, so only `status` takes notice of it.
 */
export type GatewayStage = "running" | "stopping" | "stopped" | "failed" | "killed" | "off";

/** How a command's output reaches the gateway. OpenClaw has separate code for each, so a patch may catch only one. */
export type Wiring = "pipes" | "terminal";

export interface PatchReport {
  /** The layer that depends on it, such as `breaker`. */
  layer: string;
  /** `waiting`: the gateway has not yet loaded what is to be patched. `absent`: this release doesn't need the patch. */
  state: "held" | "waiting" | "absent" | "failed";
  cause?: string;
  /** Streams or commands that have passed through it. */
  seen: number;
  /** For each wiring that it has seen: the number of commands whose output it was able to cap. */
  inHand?: Partial<Record<Wiring, number>>;
}

/** What `status` shows of the inside of a running gateway. */
export interface GatewayReport {
  app?: string;
  /** The guard that is in charge: its version, the folder it ran from, and what loaded it. */
  runtime: { version: string; folder: string; loader: "block" | "plugin" };
  patches: Record<string, PatchReport>;
}

export interface GatewayStart extends ProcessIdentity {
  /** In milliseconds since 1970. */
  startedAt: number;
  stage: GatewayStage;
  /** With `failed`: a reason such as `uncaught_exception`. */
  cause?: string;
  /** The mode and the error handler that the gateway's environment asks for. */
  mode: Mode;
  handler?: string;
  /** The agent's command that started this gateway, if one did. */
  commandId?: string;
  report?: GatewayReport;
}

export type GatewayRecord = GatewayReport & { pid: number; mode: Mode; startedAt: string };

const keyOf = ({ startedAt, pid, stage, cause }: GatewayStart): string =>
  `${startedAt}-${pid}.${stage}${cause ? `.${cause}` : ""}`;

/** Whether no end has been recorded. Its process may have died all the same. */
export const isOpen = ({ stage }: GatewayStart): boolean => stage === "running" || stage === "stopping";

/** Oldest first. */
export function readStarts(
  state: string,
  stages = ["running", "stopping", "stopped", "failed", "killed"],
): GatewayStart[] {
  return gatewayStarts
    .keys(state)
    .flatMap((key) => {
      const [, stage = "", cause] = key.split(".");
      const record = stages.includes(stage) && gatewayStarts.read(state, key);
      const start = record && { ...record, stage: stage as GatewayStage, cause };
      // A record that doesn't match its key could never be moved to another stage.
      return start && keyOf(start) === key ? start : [];
    })
    .sort((a, b) => a.startedAt - b.startedAt || a.pid - b.pid);
}

/** The gateways that are running now. */
export const liveStarts = (state: string, alsoOff = false): GatewayStart[] =>
  readStarts(state, ["running", "stopping", ...(alsoOff ? ["off"] : [])]).filter(isAlive);

/** The same for `status`, with those in which the guard is switched off. */
export const liveGatewayRecords = (state: string): GatewayRecord[] =>
  liveStarts(state, true).flatMap(({ pid, mode, startedAt, report }) =>
    report ? { pid, mode, startedAt: new Date(startedAt).toISOString(), ...report } : [],
  );

export function writeStart(state: string, start: GatewayStart): void {
  const { stage: _, cause: __, ...record } = start;
  gatewayStarts.write(state, keyOf(start), record);
}

export const removeStart = (state: string, start: GatewayStart): void => gatewayStarts.remove(state, keyOf(start));

/** Returns false if another process has changed the stage or removed the record. */
export const setStage = (state: string, start: GatewayStart, stage: GatewayStage, cause?: string): boolean =>
  gatewayStarts.rename(state, keyOf(start), keyOf({ ...start, stage, cause }));

/** A gateway that ends while an older one is still running was a duplicate, and never served. */
export const wasDuplicate = (start: GatewayStart, live: GatewayStart[]): boolean =>
  live.some((other) => other.stage === "running" && other.pid !== start.pid && other.startedAt < start.startedAt);
