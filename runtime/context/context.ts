import { entryFor } from "../../src/events/audit.ts";
import type { AuditEvent, EventContext } from "../../src/events/events.ts";
import { createOutbox, type Outbox } from "../../src/events/outbox.ts";
import { sinksFor } from "../../src/events/sinks.ts";
import type { CallerContext } from "../../src/layers/host.ts";
import type { Caller } from "../../src/openclaw/caller.ts";
import { liveGatewayConfig } from "../../src/openclaw/config.ts";
import { jobIdOfSession, jobName } from "../../src/openclaw/jobs.ts";
import { liveGatewayVariables } from "../../src/openclaw/variables.ts";
import { modeFromEnv } from "../../src/settings/environment.ts";
import { type Settings, settingsFor } from "../../src/settings/schema.ts";
import { liveSettings } from "../../src/store/settings.ts";
import { isUninstalled } from "../../src/store/uninstalled.ts";
import { gentlest } from "../../src/util/mode.ts";
import type { Faults } from "./faults.ts";
import { warn } from "./faults.ts";

/** What every layer works with, in the gateway or in a process of its own. */
export interface Context extends CallerContext {
  outbox: Outbox;
  /** The same context with that caller's settings, whose events name it. `describe` says more of its work. */
  for(caller: Caller, describe?: (caller: Caller) => EventContext | undefined): Context;
}

type Owner = Faults & { solePlugin?: "enabled" | "disabled"; runsGateway?: boolean };

/** A mistake in the settings file gets a warning and an audit entry, unless `onMistakes` is given to handle it. */
export function createContext(state: string, owner: Owner, onMistakes?: (problems: string[]) => void): Context {
  const { failOpen, fault } = owner;
  const outbox = createOutbox(state);
  const sinks = sinksFor(state, () => settings(), outbox, fault);
  function audit(event: AuditEvent & EventContext, caller?: Caller): void {
    if (isUninstalled()) return;
    // The name is stored with the event, since a job that runs once is deleted afterwards.
    const job = event.job ?? (caller?.session && jobIdOfSession(caller.session) && jobName(state, caller.session));
    const entry = entryFor({ ...event, ...(job && { job }) }, caller, variables);
    for (const { name, take } of sinks) failOpen(name, () => take(entry));
  }
  function tellMistakes([first, ...rest]: string[]): void {
    const more = rest.length > 0 ? ` (and ${rest.length} more: run llm-stream-guard status)` : "";
    warn(`the settings have a mistake: ${first}${more}`);
    audit({ event: "fault", part: "settings", cause: "the settings file has a mistake" });
  }
  const settings = liveSettings(state, onMistakes ?? tellMistakes, owner.runsGateway);
  const config = liveGatewayConfig(state, process.env);
  const variables = liveGatewayVariables(state, config);
  function contextFor(caller: Caller, describe?: (caller: Caller) => EventContext | undefined): Context {
    const own = (): Settings => settingsFor(settings(), caller.agent);
    return {
      state,
      caller,
      outbox,
      for: contextFor,
      settings: own,
      config,
      variables,
      mode: (layer) =>
        owner.solePlugin === "disabled" ? "off" : gentlest(modeFromEnv(process.env), own().mode, layer),
      audit: (event) => audit({ ...describe?.(caller), ...event }, caller),
    };
  }
  return contextFor({});
}
