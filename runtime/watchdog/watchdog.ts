import type { Mode } from "../../src/mode.ts";
import { gentlest } from "../../src/mode.ts";
import { findWorkspaces } from "../../src/openclaw/config.ts";
import { isOpen, type Run, readRuns, runsStamp } from "../../src/store/runs.ts";
import { type Context, createContext } from "../context/context.ts";
import { createFaults, type Faults, warn } from "../context/faults.ts";
import { createSampler, type Sampler, type Scope } from "./sampler.ts";
import type { System } from "./system.ts";

/** The gateway's config is slow to parse, and its workspace seldom moves. */
const WORKSPACE_RECHECK_MS = 300_000;

/** All that the parts of a round work with. */
export interface Watchdog extends Scope, Faults {
  /** The file that this process runs. */
  bundle: string;
  context: Context;
  system: System;
  sampler: Sampler;
  /** Its stderr goes to the gateway that started it, and not to a person. */
  hasGateway: boolean;
  mode(): Mode;
}

/** Mistakes in the settings are for the gateway to record, and to tell unless `hasOwnReader`. */
export function createWatchdog(state: string, bundle: string, system: System, hasOwnReader = false): Watchdog {
  const faults = createFaults((part, cause) => {
    warn(`${part} failed, and the watchdog goes on without it: ${cause}`);
    context.audit({ event: "fault", part, cause });
  });
  const context = createContext(state, faults, (problems) => hasOwnReader && problems.forEach(warn));
  let workspaces: { folders: [string, ...string[]]; at: number } | undefined;
  let known = { stamp: "", runs: [] as Run[] };
  const scope: Scope = {
    state,
    rules: () => context.settings().watchdog,
    runs() {
      const stamp = runsStamp(state);
      if (stamp !== known.stamp) known = { stamp, runs: readRuns(state) };
      return known.runs;
    },
    workspaces() {
      if (!workspaces || performance.now() - workspaces.at > WORKSPACE_RECHECK_MS) {
        workspaces = { folders: findWorkspaces(state, process.env), at: performance.now() };
      }
      return workspaces.folders;
    },
  };
  const sampler = createSampler(system, scope);
  // In the foreground it lacks the gateway's environment, which may ask for less.
  const gatewayModes = (): Mode[] => scope.runs().flatMap((run) => (isOpen(run) ? run.mode : []));
  const mode = (): Mode => gentlest(context.mode(scope.rules().mode), ...gatewayModes());
  return { ...scope, bundle, context, system, sampler, hasGateway: !hasOwnReader, mode, ...faults };
}
