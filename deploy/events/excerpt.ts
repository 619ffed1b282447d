import fs from "node:fs";
import { type AuditEntry, descriptorOf } from "../../src/events/events.ts";
import type { Json } from "../../src/json/json.ts";
import { redact, type Variables } from "../../src/redact/redact.ts";
import { readPart } from "../../src/system/files.ts";
import { orNothing } from "../../src/util/errors.ts";

const SHOWN_CHARS = 600;
const SHOWN_LINES = 12;
/** What comes before the excerpt is read too, so that a secret which starts there is known as one. */
const READ_BYTES = 8192;

/** A redacted part of the file that an event names, if that is still there. */
export const excerptOf = (entry: AuditEntry, variables: Variables): string | undefined =>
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
