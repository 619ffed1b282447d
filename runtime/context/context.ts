import { entryFor } from "../../src/events/audit.ts";
import { sinksFor } from "../../src/events/sinks.ts";
import type { AuditEvent } from "../../src/events/types.ts";
import type { Mode } from "../../src/mode.ts";
import { gentlest } from "../../src/mode.ts";
import { modeFromEnv } from "../../src/settings/environment.ts";
import { liveSettings } from "../../src/settings/file.ts";
import type { Settings } from "../../src/settings/schema.ts";
import type { Faults } from "./faults.ts";
import { warn } from "./faults.ts";

/** What every layer works with, in the gateway or in a process of its own. */
export interface Context {
  state: string;
  /** The settings as the file has them now. */
  settings(): Settings;
  /** A layer's own mode, lowered by the file's and the environment's. */
  mode(own: Mode): Mode;
  /** Records an event, and alerts the owner if it calls for that. Never throws. */
  audit(event: AuditEvent): void;
}

/** `onMistakes` stands in for the warning and the audit entry that a mistake in the settings file gets. */
export function createContext(state: string, { failOpen }: Faults, onMistakes?: (problems: string[]) => void): Context {
  const sinks = sinksFor(state, () => settings());
  function audit(event: AuditEvent): void {
    const entry = entryFor(event);
    for (const { name, take } of sinks) failOpen(name, () => take(entry));
  }
  function tellMistakes([first, ...rest]: string[]): void {
    const more = rest.length > 0 ? ` (and ${rest.length} more: run llm-stream-guard status)` : "";
    warn(`going on without a part of the settings: ${first}${more}`);
    audit({ event: "fault", part: "settings", cause: "the settings file has a mistake" });
  }
  const settings = liveSettings(state, onMistakes ?? tellMistakes);
  return { state, settings, audit, mode: (own) => gentlest(modeFromEnv(process.env), settings().mode, own) };
}
