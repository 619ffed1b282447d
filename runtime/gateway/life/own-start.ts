import { handlerFrom, modeFromEnv } from "../../../src/settings/environment.ts";
import type { GatewayStart } from "../../../src/store/gateway-starts.ts";
import { liveStarts, removeStart, writeStart } from "../../../src/store/gateway-starts.ts";
import { MARK_VARIABLE, parseMark } from "../../../src/store/mark.ts";
import { ownIdentity } from "../../../src/system/identity.ts";
import { onExit } from "../../../src/system/on-exit.ts";
import type { Runtime } from "../runtime.ts";

const PART = "the record of this gateway";
/** Changes are batched, so that a busy gateway writes its record at most this often. */
const WRITE_DELAY_MS = 500;

export const ownStart = (state: string): GatewayStart | undefined =>
  liveStarts(state, true).find(({ pid }) => pid === process.pid);

export function removeStartOf(state: string, pid: number): void {
  for (const start of liveStarts(state, true)) if (start.pid === pid) removeStart(state, start);
}

export const editingStart = <T>(runtime: Runtime, edit: () => T): T | undefined => runtime.failOpen(PART, edit);

/** Records this gateway's start, and keeps its report up to date. Returns the record as first written. */
export function recordOwnStart(runtime: Runtime, state: string): GatewayStart {
  const { app, version, folder, loader, patches } = runtime;
  const mode = modeFromEnv(process.env);
  const start: GatewayStart = {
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
    const own = runtime.successor ? undefined : ownStart(state);
    if (own) writeStart(state, { ...own, mode: start.mode, report: start.report });
  }

  editingStart(runtime, () => {
    // A launcher has the same command line as the gateway that it spawns, so it has recorded itself as one.
    removeStartOf(state, process.ppid);
    // If the plugin has taken over from an older block, the record exists already.
    if (ownStart(state)) update();
    else writeStart(state, start);
  });
  runtime.onReport = () => {
    if (!isDue) setTimeout(() => editingStart(runtime, update), WRITE_DELAY_MS).unref();
    isDue = true;
  };
  // With the guard off nothing is patched, so no other code sees the exit.
  if (mode === "off") onExit(() => editingStart(runtime, () => removeStartOf(state, process.pid)));
  return start;
}
