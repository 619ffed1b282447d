import * as v from "valibot";
import { gentlest } from "../util/mode.ts";
import { wildcard } from "../util/wildcard.ts";
import { type AgentEntry, agentsField, overlay } from "./agents.ts";
import { breaker } from "./breaker.ts";
import { caps } from "./caps.ts";
import { choice, field, integer, mode, section, unset, words } from "./fields.ts";
import { spend } from "./spend.ts";
import { stuck } from "./stuck.ts";
import { watchdog } from "./watchdog.ts";

const CHAT = /^(owner|none|[a-zA-Z][\w-]*: *[^\s*][^*]*)$/;

const alert = section({
  chat: field(
    v.pipe(
      v.string(),
      v.trim(),
      // An id may depend on its case.
      v.transform((text) => (text.includes(":") ? text : text.toLowerCase())),
      v.check((text) => CHAT.test(text), 'give "owner", "none" or a target such as "telegram:123456789"'),
    ),
    "owner",
    "Where the plugin writes when something needs a person: `owner`, `none`, or a channel and a target, as in `telegram:123456789`.",
  ),
  command: words(
    [],
    "A program and its arguments, run on each cut loop and ended run, and on all that the chat is told. The event is added as the last argument.",
  ),
  format: choice(["json", "text"], "json", "The form of that last argument: the audit entry, or one sentence."),
  perHour: integer(6, "Most runs of that program in an hour, for each kind of event.", { max: 1000 }),
});

/** Each of these can also be set for some agents only. */
const layers = { breaker, caps, stuck, spend, watchdog };

export const settingsSchema = v.strictObject({
  $schema: unset(v.string(), "Where an editor finds the JSON Schema. The guard ignores it."),
  version: field<1>(v.literal(1), 1, "The format of this file."),
  mode: mode("The whole guard. `observe` records what it would have done and changes nothing."),
  ...layers,
  alert,
  agents: agentsField(layers),
});

export type Settings = v.InferOutput<typeof settingsSchema>;

export const defaultSettings = (): Settings => v.parse(settingsSchema, {});

export const entryOfAgent = ({ agents }: Settings, agent: string | undefined): AgentEntry | undefined =>
  agent === undefined ? undefined : agents.find(({ match }) => wildcard(match)(agent));

const merged = new WeakMap<AgentEntry, Settings>();

/** The same object each time, until the file changes. An agent that is not known gets the settings for all. */
export function settingsFor(settings: Settings, agent: string | undefined): Settings {
  const entry = entryOfAgent(settings, agent);
  if (!entry) return settings;
  const { match: _, mode = "on", ...sections } = entry;
  if (!merged.has(entry)) merged.set(entry, overlay(settings, { ...sections, mode: gentlest(settings.mode, mode) }));
  return merged.get(entry) as Settings;
}
