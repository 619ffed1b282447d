import { LRUCache } from "lru-cache";
import { workspacesOf } from "../../src/openclaw/workspaces.ts";
import { type CallerRecord, readCaller } from "../../src/store/commands.ts";
import { type GatewayStart, isOpen, readStarts } from "../../src/store/gateway-starts.ts";
import { gatewayStarts } from "../../src/store/kinds.ts";
import { gentlest, type Mode } from "../../src/util/mode.ts";
import { type Context, createContext } from "../context/context.ts";
import { createFaults, type Faults, warn } from "../context/faults.ts";
import { createSampler, type Sampler, type Scope } from "./sampler.ts";
import type { System } from "./system.ts";

/** The workspaces' paths are cached for this long, since the disk gauges are read many times a second. */
const WORKSPACE_RECHECK_MS = 300_000;
/** Every sample looks up the running commands, which keeps them in this cache. */
const REMEMBERED_CALLERS = 2000;

/** What every part of the watchdog works with. */
export interface Watchdog extends Scope, Faults {
  /** The file that this process runs. */
  bundle: string;
  context: Context;
  system: System;
  sampler: Sampler;
  /** Its stderr goes to the gateway that started it, and not to a person. */
  hasGateway: boolean;
  /** What the gateway has recorded of a command. */
  callerOf(commandId: string): CallerRecord;
  /** These two use the settings of the command's agent, or without a command the shared ones. */
  contextOf(commandId?: string): Context;
  mode(commandId?: string): Mode;
}

/** The gateway reports mistakes in the settings. With `isForeground`, the watchdog warns of them too. */
export function createWatchdog(state: string, bundle: string, system: System, isForeground = false): Watchdog {
  const faults = createFaults((part, cause) => {
    warn(`${part} failed, and the watchdog goes on without it: ${cause}`);
    context.audit({ event: "fault", part, cause });
  });
  const context = createContext(state, faults, (problems) => isForeground && problems.forEach(warn));
  let workspaces: { folders: string[]; at: number } | undefined;
  let known = { stamp: "", runs: [] as GatewayStart[] };
  const callers = new LRUCache<string, CallerRecord>({
    max: REMEMBERED_CALLERS,
    memoMethod: (commandId) => faults.failOpen("the record of a command", () => readCaller(state, commandId)) ?? {},
  });
  const callerOf = (commandId: string): CallerRecord => callers.memo(commandId);
  const contextOf = (commandId?: string): Context => (commandId ? context.for(callerOf(commandId)) : context);
  const scope: Scope = {
    state,
    rules: (commandId) => contextOf(commandId).settings().watchdog,
    runs() {
      const stamp = gatewayStarts.stamp(state);
      if (stamp !== known.stamp) known = { stamp, runs: readStarts(state) };
      return known.runs;
    },
    workspaces() {
      if (!workspaces || performance.now() - workspaces.at > WORKSPACE_RECHECK_MS) {
        const folders = workspacesOf({ state, config: context.config(), env: process.env });
        workspaces = { folders, at: performance.now() };
      }
      return workspaces.folders;
    },
  };
  const sampler = createSampler(system, scope);
  // A watchdog in the foreground lacks the gateway's environment, which may ask for a gentler mode.
  const gatewayModes = (): Mode[] => scope.runs().flatMap((run) => (isOpen(run) ? run.mode : []));
  const mode = (commandId?: string): Mode =>
    gentlest(contextOf(commandId).mode(scope.rules(commandId).mode), ...gatewayModes());
  const hasGateway = !isForeground;
  return { ...scope, ...faults, bundle, context, system, sampler, hasGateway, mode, callerOf, contextOf };
}
