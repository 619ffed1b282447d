import { handlerFrom, modeFromEnv } from "../../../src/settings/environment.ts";
import { MARK_VARIABLE, parseMark } from "../../../src/store/mark.ts";
import type { Run } from "../../../src/store/runs.ts";
import { beginRun, liveRuns, removeRun, writeRun } from "../../../src/store/runs.ts";
import { ownIdentity } from "../../../src/system/identity.ts";
import type { Runtime } from "../runtime.ts";
import { onExit } from "./listeners.ts";

const PART = "the record of this run";
/** Changes are gathered, so that a busy gateway writes its record at most this often. */
const WRITE_DELAY_MS = 500;

export const ownRun = (state: string): Run | undefined => liveRuns(state, true).find(({ pid }) => pid === process.pid);

export function dropRunOf(state: string, pid: number): void {
  for (const run of liveRuns(state, true)) if (run.pid === pid) removeRun(state, run);
}

export const editingRun = <T>(runtime: Runtime, edit: () => T): T | undefined => runtime.failOpen(PART, edit);

/** Records this gateway's start, and keeps its report up to date. Returns the run as it began. */
export function beginOwnRun(runtime: Runtime, state: string): Run {
  const { app, version, folder, loader, patches } = runtime;
  const mode = modeFromEnv(process.env);
  const run: Run = {
    ...ownIdentity(),
    startedAt: Math.round(performance.timeOrigin),
    stage: mode === "off" ? "off" : "running",
    mode,
    handler: handlerFrom(process.env),
    commandId: parseMark(process.env[MARK_VARIABLE])?.commandId,
    report: { app, runtime: { version, folder, loader }, patches },
  };
  let isDue = false;

  function update(): void {
    isDue = false;
    const own = runtime.successor ? undefined : ownRun(state);
    if (own) writeRun(state, { ...own, mode: run.mode, report: run.report });
  }

  editingRun(runtime, () => {
    // A launcher that respawned itself had the same command line, and may not yet have noticed that it is one.
    dropRunOf(state, process.ppid);
    // An older runtime in this process may have begun the run.
    if (ownRun(state)) update();
    else beginRun(state, run);
  });
  runtime.onReport = () => {
    if (!isDue) setTimeout(() => editingRun(runtime, update), WRITE_DELAY_MS).unref();
    isDue = true;
  };
  // With the guard off, nothing else hears of the end.
  if (mode === "off") onExit(() => editingRun(runtime, () => dropRunOf(state, process.pid)));
  return run;
}
