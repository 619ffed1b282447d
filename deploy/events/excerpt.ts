import fs from "node:fs";
import type { AuditEntry } from "../../src/events/types.ts";
import { redact, type Variables } from "../../src/redact/redact.ts";
import { readPart } from "../../src/system/files.ts";
import { orNothing } from "../../src/util/errors.ts";

const SHOWN_CHARS = 600;
const SHOWN_LINES = 12;
/** What comes before the excerpt is read too, so that a secret which starts there is known as one. */
const READ_BYTES = 8192;

export const keptFileOf = (entry: AuditEntry): string | undefined =>
  entry.event === "loop" ? entry.file : "log" in entry ? entry.log : undefined;

/** A cap takes the middle of an output. A loop, and the output of a command that was killed, tell most at their end. */
export const excerptOf = (entry: AuditEntry, variables: Variables): string | undefined =>
  orNothing(() => {
    const file = keptFileOf(entry) ?? "";
    // An agent may have put a link or a pipe in the place of a log in its workspace.
    const stat = fs.lstatSync(file);
    if (!stat.isFile()) return undefined;
    const end = entry.event === "cap" ? Math.min(stat.size, Math.ceil((stat.size + SHOWN_CHARS) / 2)) : stat.size;
    const start = Math.max(0, end - READ_BYTES);
    const text = redact(readPart(file, start, end - start), variables);
    const lines = text.slice(-SHOWN_CHARS).toWellFormed().split(/\r?\n/);
    // The last is a part of a line, or nothing.
    if (lines.length > 1 && (end < stat.size || lines.at(-1) === "")) lines.pop();
    return lines.slice(-SHOWN_LINES).join("\n");
  });
