// Each start of a gateway, and how it ended. This is on disk because the watchdog may die with every crash.
// The stage is part of the file's name: a rename works on a full disk, and of two that race only one succeeds.
import fs from "node:fs";
import { clearStaged } from "../system/atomic.ts";
import { namesIn } from "../system/files.ts";
import { isAlive, type ProcessIdentity } from "../system/identity.ts";
import { unlessMissing } from "../util/errors.ts";
import type { Mode } from "../util/mode.ts";
import { makeStoreFolder, storePath } from "./folder.ts";
import { readRecord, writeRecord } from "./record.ts";

/**
 * `stopping`: it was asked to stop. `failed`: it exited with an error. `killed`: it vanished without a word.
 * `off`: it started with the guard switched off, so only `status` takes notice of it.
 */
export type RunStage = "running" | "stopping" | "stopped" | "failed" | "killed" | "off";

/** Releases send the two down different paths, so one may work where the other doesn't. */
export type Wiring = "pipes" | "terminal";

export interface PatchReport {
  /** The layer that depends on it, such as `breaker`. */
  layer: string;
  /** `waiting`: the gateway hasn't loaded or made the thing yet. `absent`: this release has no such thing, and needs none. */
  state: "held" | "waiting" | "absent" | "failed";
  cause?: string;
  /** Streams or commands that have passed through it. */
  seen: number;
  /** For each way that commands have come: of how many it has had the output in hand, ready to cap it. */
  inHand?: Partial<Record<Wiring, number>>;
}

export interface GatewayReport {
  app?: string;
  /** The guard that is in charge: its version, the folder it ran from, and what loaded it. */
  runtime: { version: string; folder: string; loader: "block" | "plugin" };
  patches: Record<string, PatchReport>;
}

export interface Run extends ProcessIdentity {
  /** In milliseconds since 1970. */
  startedAt: number;
  stage: RunStage;
  /** For a run that failed: a reason such as `uncaught_exception`. */
  cause?: string;
  /** What the gateway's environment asks for. */
  mode: Mode;
  handler?: string;
  /** The agent's command that started this gateway, if one did. */
  commandId?: string;
  report?: GatewayReport;
}

const FOLDER = "runs";
/** Over twice the longest crash loop that the settings can ask for. */
const MAX_ENDED_RUNS = 50;
const NAME = /^(\d+)-(\d+)\.(running|stopping|stopped|failed|killed|off)(?:\.(\w+))?\.json$/;

const fileOf = (state: string, { startedAt, pid, stage, cause }: Run): string =>
  storePath(state, FOLDER, `${startedAt}-${pid}.${stage}${cause ? `.${cause}` : ""}.json`);

export const isOpen = ({ stage }: Run): boolean => stage === "running" || stage === "stopping";

export const removeRun = (state: string, run: Run): void => fs.rmSync(fileOf(state, run), { force: true });

/** Oldest first. */
export function readRuns(state: string, wanted: (stage: string) => boolean = (stage) => stage !== "off"): Run[] {
  return namesIn(storePath(state, FOLDER))
    .flatMap((name): Run[] => {
      const [, startedAt, pid, stage, cause] = NAME.exec(name) ?? [];
      if (!stage || !wanted(stage)) return [];
      const run = readRecord(storePath(state, FOLDER, name));
      // A run that didn't match its file's name could never be moved on.
      const isSound = typeof run?.start === "string" && run.startedAt === Number(startedAt) && run.pid === Number(pid);
      return isSound ? [{ ...run, stage, cause }] : [];
    })
    .sort((a, b) => a.startedAt - b.startedAt || a.pid - b.pid);
}

/** The gateways that are running now. */
export const liveRuns = (state: string, alsoOff = false): Run[] =>
  readRuns(state, (stage) => stage === "running" || stage === "stopping" || (alsoOff && stage === "off")).filter(
    isAlive,
  );

/** Changes whenever a run begins, moves on or is written anew. */
export function runsStamp(state: string): string {
  const folder = storePath(state, FOLDER);
  return unlessMissing(() => [fs.statSync(folder).mtimeMs, ...fs.readdirSync(folder)].join()) ?? "";
}

export function writeRun(state: string, run: Run): void {
  const { stage: _, cause: __, ...fixed } = run;
  writeRecord(fileOf(state, run), fixed);
}

export function beginRun(state: string, run: Run): void {
  clearStaged(makeStoreFolder(state, FOLDER));
  const ended = readRuns(state).filter((other) => !isOpen(other) || !isAlive(other));
  const off = readRuns(state, (stage) => stage === "off").filter((other) => !isAlive(other));
  for (const old of [...ended.slice(0, -MAX_ENDED_RUNS), ...off]) removeRun(state, old);
  writeRun(state, run);
}

/** Returns nothing when the run has been moved on or removed by another process. */
export function moveRun(state: string, run: Run, stage: RunStage, cause?: string): Run | undefined {
  const moved = { ...run, stage, cause };
  return unlessMissing(() => {
    fs.renameSync(fileOf(state, run), fileOf(state, moved));
    return moved;
  });
}

/** A gateway that ends while an older one is still running was a second one, and never served. */
export const wasSecond = (run: Run, live: Run[]): boolean =>
  live.some((other) => other.stage === "running" && other.pid !== run.pid && other.startedAt < run.startedAt);

const toldFile = (state: string): string => storePath(state, "crash-loop.json");

/** When a crash loop was last reported, or 0. */
export const crashLoopToldAt = (state: string): number => Number(readRecord(toldFile(state))?.at) || 0;

export const noteCrashLoopTold = (state: string, at: number): void => writeRecord(toldFile(state), { at });
