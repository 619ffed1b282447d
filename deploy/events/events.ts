import fs from "node:fs";
import { Command } from "commander";
import { auditFiles } from "../../src/events/audit.ts";
import type { AuditEntry } from "../../src/events/events.ts";
import { evidenceOf } from "../../src/events/evidence.ts";
import { createNamer } from "../../src/events/names.ts";
import { readAudit } from "../../src/events/read-audit.ts";
import { liveGatewayVariables } from "../../src/openclaw/variables.ts";
import { loadSettings, settingsFile } from "../../src/store/settings.ts";
import { count, printable, printableJson } from "../../src/util/printable.ts";
import { wildcard } from "../../src/util/wildcard.ts";
import { aimedAt, example, type GatewayOptions, profileOption, stateOf } from "../options.ts";
import { Refusal } from "../refusal.ts";
import { clockOf } from "../report/page.ts";
import { nothingRecorded } from "../report/report.ts";
import { sinceOption } from "../report/since.ts";
import { UNKNOWN } from "../report/tally.ts";
import { say } from "../terminal.ts";
import { eventPage, lineOf } from "./page.ts";

interface EventsOptions extends GatewayOptions {
  since: Date;
  agent?: string;
  json?: boolean;
}

async function entriesWhere(state: string, isWanted: (entry: AuditEntry) => boolean): Promise<AuditEntry[]> {
  const entries: AuditEntry[] = [];
  const named = createNamer(state);
  const { unreadableLines } = await readAudit(state, (entry) => isWanted(entry) && entries.push(named(entry)));
  if (unreadableLines > 0) console.error(`Left out: ${count(unreadableLines, "unreadable line")} of the audit log.`);
  return entries;
}

const agentOf = (entry: AuditEntry): string => String(entry.agent ?? UNKNOWN);

/** Says why the list is empty, so that a misspelt agent or profile is not taken for a time without events. */
function whyNone(state: string, { since, agent }: EventsOptions, ofOthers: AuditEntry[]): string {
  if (!auditFiles(state).some((file) => fs.existsSync(file))) return nothingRecorded(state);
  if (ofOthers.length === 0) return `No events since ${clockOf(since)}.`;
  const others = [...new Set(ofOthers.map(agentOf))].sort().join(", ");
  return `No events of the agent ${agent} since ${clockOf(since)}. There are some of: ${others}.`;
}

async function list(state: string, options: EventsOptions): Promise<void> {
  const { since, agent, json } = options;
  const isAgent = wildcard(agent ?? "*");
  const ofAll = await entriesWhere(state, (entry) => Date.parse(entry.time) >= since.getTime());
  const entries = ofAll.filter((entry) => isAgent(agentOf(entry)));
  if (json) say(printableJson(entries, 2));
  else if (entries.length > 0) say(entries.map(lineOf).join("\n"));
  else say(printable(aimedAt(options, whyNone(state, options, ofAll))));
}

async function show(state: string, id: string, { json }: EventsOptions): Promise<void> {
  // A notice has a full stop after the id, which is easily copied with it.
  const wanted = id.trim().toLowerCase().replace(/[.:]$/, "");
  const entries = await entriesWhere(state, (entry) => entry.id === wanted);
  if (entries.length === 0)
    throw new Refusal(printable(`The audit log has no event ${id}.`), "To list the events: llm-stream-guard events");
  const { settings } = loadSettings(state);
  const variables = liveGatewayVariables(state)();
  const full = entries.map((entry) => ({ ...entry, ...evidenceOf(entry, settings, variables) }));
  say(
    json ? printableJson(full, 2) : full.map((entry) => eventPage(entry, settingsFile(state)).join("\n")).join("\n\n"),
  );
}

export const eventsCommand = new Command("events")
  .description("list what the guard has done, newest last, or show one event in full")
  .argument("[id]", "show this event, however old: its evidence, an excerpt, and the setting that lets it pass")
  .addOption(sinceOption())
  .option("--agent <id>", `only this agent's; * stands for any text, and "${UNKNOWN}" for events that name none`)
  .addOption(profileOption())
  .option("--json", "print an array of audit entries")
  .addHelpText(
    "after",
    example("llm-stream-guard events --since 24h --agent coder", "llm-stream-guard events 3fa85f64"),
  )
  .action((id: string | undefined, options: EventsOptions) =>
    id === undefined ? list(stateOf(options), options) : show(stateOf(options), id, options),
  );
