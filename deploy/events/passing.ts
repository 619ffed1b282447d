// The setting that would have let an event's work pass.
import type { AuditEntry, CapEvent } from "../../src/events/types.ts";
import type { Json } from "../../src/json/json.ts";
import { STOCK_COMMAND_BYTES } from "../../src/openclaw/exec.ts";
import { overlay } from "../../src/settings/agents.ts";
import { capOf } from "../../src/settings/cap-limits.ts";
import { entryOfAgent, type Settings, settingsFor } from "../../src/settings/schema.ts";
import { mostWhole } from "../../src/truncate/ends.ts";

const KB = 1024;

type Exceptions = { match: string }[];

/** An exception goes first, since the first that matches counts, and the others stay, since a list replaces a list. */
const ahead = (exception: Json, others: Exceptions): Exceptions => [
  exception,
  ...others.filter(({ match }) => match.trim().toLowerCase() !== exception.match.toLowerCase()),
];

const observing = (model: string | undefined, { models }: { models: Exceptions }): Json =>
  model ? { models: ahead({ match: model, mode: "observe" }, models) } : { mode: "observe" };

function uncapped({ tier, tool, bytes }: CapEvent, { caps }: Settings): Json {
  // A request's result may have been cut for its batch or its age, which no limit of its own would have prevented.
  if (tier !== "process" || bytes > STOCK_COMMAND_BYTES) return { exempt: [...new Set([...caps.exempt, tool])] };
  // With room for the gateway's status line. A limit that is set holds for every command, so it must take from none.
  const limit = Math.max((Math.ceil(bytes / KB) + 1) * KB, mostWhole(capOf("sourceCommand", caps)).bytes);
  const countsLines = caps.preset === "strict" || caps.exec.lines !== undefined;
  return { exec: { bytes: limit, ...(countsLines && { lines: limit }) } };
}

function changeFor(entry: AuditEntry, settings: Settings): Json {
  if (entry.event === "loop") return { breaker: observing(entry.model, settings.breaker) };
  if (entry.event === "cap") return { caps: uncapped(entry, settings) };
  if (entry.event === "stuck" && entry.outcome !== "waiting") return { stuck: observing(entry.model, settings.stuck) };
  if (entry.event !== "runaway" || entry.outcome === "reported") return undefined;
  const rule = entry.rule.replace(/-(.)/g, (_, letter) => letter.toUpperCase());
  return { watchdog: { [rule]: { action: "report" } } };
}

/** To be merged into the settings file. It is for the event's agent alone, if that is known, and keeps what that has. */
export function passingSetting(entry: AuditEntry, settings: Settings): Json {
  const change = changeFor(entry, settingsFor(settings, entry.agent));
  if (!change || !entry.agent) return change;
  const own = overlay({ ...entryOfAgent(settings, entry.agent), match: entry.agent }, change);
  return { agents: ahead(own, settings.agents) };
}
