// What the layers need of the program that they run in.
import type { AuditEvent } from "../events/events.ts";
import type { Json } from "../json/json.ts";
import type { Caller, CallOrigin } from "../openclaw/caller.ts";
import { namesOf } from "../openclaw/models.ts";
import type { Settings } from "../settings/schema.ts";
import type { OutputStore } from "../store/output-quota.ts";
import type { ModelTarget } from "../turn/turn.ts";
import { gentlest, type Mode } from "../util/mode.ts";
import { wildcard } from "../util/wildcard.ts";

/** The host as one agent and session have it. */
export interface CallerContext {
  /** OpenClaw's state folder. */
  state: string;
  /** Whose work this is, as far as that is known. */
  caller: Caller;
  /** The settings for this caller, as the file has them now. */
  settings(): Settings;
  /** The gateway's openclaw.json, likewise. */
  config(): Json;
  /** The gateway's environment variables, and those of its .env files, for the redactor. */
  variables(): NodeJS.ProcessEnv[];
  /** A layer's own mode, lowered by the file's and the environment's. */
  mode(own: Mode): Mode;
  /** Records an event that names the caller, and alerts the owner if it calls for that. Never throws. */
  audit(event: AuditEvent): void;
}

export interface LayerHost {
  contextFor(caller: Caller): CallerContext;
  findOrigin(request?: string): CallOrigin;
  /** Where full copies of results go, and where the text of cut replies goes. */
  outputStore(context: CallerContext): OutputStore;
  privateStore(context: CallerContext): OutputStore;
  /** A reply with the notices of these events is on its way to the client. */
  onCutReply(eventIds: string[]): void;
  fault(part: string, error: unknown): void;
}

/** The first of a layer's `models` that matches, with the mode that then holds for the model. */
export function settingsForModel<T extends { match: string; mode?: Mode }>(
  { config, mode }: CallerContext,
  layer: { mode: Mode; models: T[] },
  { model, url, provider }: ModelTarget,
): Partial<T> & { mode: Mode } {
  const names = model && layer.models.length > 0 ? namesOf(model, url, config(), provider) : [];
  const exception: Partial<T> = layer.models.find(({ match }) => names.some(wildcard(match))) ?? {};
  return { ...exception, mode: mode(gentlest(layer.mode, exception.mode ?? "on")) };
}
