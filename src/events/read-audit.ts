import fs from "node:fs";
import { createInterface } from "node:readline";
import { tryParse } from "../json.ts";
import { auditFiles } from "./audit.ts";
import type { AuditEntry } from "./types.ts";

export interface AuditReading {
  /** Lines that are torn, or from a newer format. */
  unreadableLines: number;
  /** Set when rotation may have dropped what came before this time. */
  reachesBackTo?: string;
}

/** Hands over every entry of the log and its rotated parts, oldest first. */
export async function readAudit(state: string, onEntry: (entry: AuditEntry) => void): Promise<AuditReading> {
  const reading: AuditReading = { unreadableLines: 0 };
  const files = auditFiles(state);
  for (const file of files.filter((each) => fs.existsSync(each))) {
    for await (const line of createInterface(fs.createReadStream(file))) {
      if (line.trim() === "") continue;
      const entry = tryParse(line.trim());
      if (entry?.version === 1 && !Number.isNaN(Date.parse(entry.time))) {
        if (file === files[0]) reading.reachesBackTo ??= entry.time;
        onEntry(entry);
      } else reading.unreadableLines++;
    }
  }
  return reading;
}
