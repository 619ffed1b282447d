// What `events ID` and the page show of one event, beside its sentence.
import fs from "node:fs";
import type { Json } from "../json/json.ts";
import { redact, type Variables } from "../redact/redact.ts";
import { overlay } from "../settings/agents.ts";
import { entryOfAgent, type Settings, settingsFor } from "../settings/schema.ts";
import { readPart } from "../system/files.ts";
import { orNothing } from "../util/errors.ts";
import { withException } from "./descriptor.ts";
import { type AuditEntry, descriptorOf } from "./events.ts";

const SHOWN_CHARS = 600;
const SHOWN_LINES = 12;
/** What comes before the excerpt is read too, so that a secret which starts there is known as one. */
const READ_BYTES = 8192;
const PATH_FIELDS = ["file", "log", "incident"];

export interface EventEvidence {
  excerpt?: string;
  setting?: Json;
}

/** A redacted part of the file that an event names, if that is still there. */
const excerptOf = (entry: AuditEntry, variables: Variables): string | undefined =>
  orNothing(() => {
    const { field = "", isFromMiddle } = descriptorOf(entry)?.excerpt ?? {};
    const file = (entry as Json)[field] ?? "";
    // An agent may have put a link or a pipe in the place of a log in its workspace.
    const stat = fs.lstatSync(file);
    if (!stat.isFile()) return undefined;
    const end = isFromMiddle ? Math.min(stat.size, Math.ceil((stat.size + SHOWN_CHARS) / 2)) : stat.size;
    const start = Math.max(0, end - READ_BYTES);
    const text = redact(readPart(file, start, end - start), variables);
    const lines = text.slice(-SHOWN_CHARS).toWellFormed().split(/\r?\n/);
    // Drop a last line that is incomplete or empty.
    if (lines.length > 1 && (end < stat.size || lines.at(-1) === "")) lines.pop();
    return lines.slice(-SHOWN_LINES).join("\n");
  });

/** What to merge into the settings to let the same work pass. If the event names its agent, it is for that one alone. */
function passingSetting(entry: AuditEntry, settings: Settings): Json {
  const change = descriptorOf(entry)?.passingSetting?.(entry, settingsFor(settings, entry.agent));
  if (!change || !entry.agent) return change;
  const own = overlay({ ...entryOfAgent(settings, entry.agent), match: entry.agent }, change);
  return { agents: withException(own, settings.agents) };
}

export const evidenceOf = (entry: AuditEntry, settings: Settings, variables: Variables): EventEvidence => ({
  excerpt: excerptOf(entry, variables),
  setting: orNothing(() => passingSetting(entry, settings)),
});

/** The name and the text of each field. A file that has been removed is marked so. */
export const fieldsOf = ({ version: _, id: __, ...fields }: AuditEntry): [name: string, text: string][] =>
  Object.entries(fields)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => {
      const isGone = PATH_FIELDS.includes(name) && !fs.existsSync(String(value));
      return [name, `${typeof value === "string" ? value : JSON.stringify(value)}${isGone ? " (not there now)" : ""}`];
    });
