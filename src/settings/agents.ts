// The `agents` setting: overrides for some agents only.
import * as v from "valibot";
import { isObject, type Json } from "../json/json.ts";
import { MODES, type Mode } from "../util/mode.ts";
import { field, unset } from "./fields.ts";

/** An entry of `agents`: the layers' sections, with only what was written in them. */
export type AgentEntry = { match: string; mode?: Mode } & Record<string, Json>;

/** These are about the host or the gateway, which all agents share. */
const SHARED =
  /^(?:watchdog\.(?:sampleSeconds|redline|crashLoop|\w+\.free(?:Percent|Mb))|spend\.(?:notice|advice|importPast))$/;

/** The same settings with no defaults, so that what an entry leaves out stays as it is for all. */
function withoutDefaults(entries: Json, prefix = ""): v.ObjectEntries {
  const own = Object.entries<Json>(entries).filter(([key]) => !SHARED.test(prefix + key));
  return Object.fromEntries(
    own.map(([key, { wrapped }]) => [
      key,
      v.optional(wrapped.entries ? v.strictObject(withoutDefaults(wrapped.entries, `${prefix}${key}.`)) : wrapped),
    ]),
  );
}

export const agentsField = (layers: v.ObjectEntries) =>
  field<AgentEntry[]>(
    v.array(
      v.strictObject({
        match: v.pipe(v.string(), v.description("An agent's id, in which `*` stands for any text.")),
        mode: unset(v.picklist(MODES), "Lowers the mode of the whole guard for these agents."),
        ...withoutDefaults(layers),
      }),
    ),
    [],
    "Any of the layers' settings, [for some agents](#for-some-agents). The first entry that matches counts.",
  );

/** Merges deeply, but replaces lists. An untouched section stays the same object, since caches are keyed by it. */
export const overlay = (base: Json, over: Json): Json =>
  isObject(base) && isObject(over)
    ? { ...base, ...Object.fromEntries(Object.entries(over).map(([key, value]) => [key, overlay(base[key], value)])) }
    : over;
