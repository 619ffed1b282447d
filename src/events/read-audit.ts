import { createHash } from "node:crypto";
import fs from "node:fs";
import { createInterface } from "node:readline";
import { tryParse } from "../json/json.ts";
import { readPart } from "../system/files.ts";
import { codeOf, unlessMissing } from "../util/errors.ts";
import { auditFiles } from "./audit.ts";
import type { AuditEntry } from "./events.ts";

/** Several times the usual entry. */
const MAX_ENTRY_BYTES = 2048;
/** Some 400 entries, which take a millisecond or two to parse. */
const BATCH_BYTES = 128 * 1024;
const NEWLINE = 0x0a;

export interface AuditReading {
  /** Lines that are incomplete, or from a newer format. */
  unreadableLines: number;
  /** Set when rotation may have dropped what came before this time. */
  reachesBackTo?: string;
}

/** An entry of 0.1.0 has no id. It gets a hash of its text, which is the same at every reading. */
function entryIn(line: string): AuditEntry | undefined {
  const entry = tryParse(line.trim());
  if (entry?.version !== 1 || Number.isNaN(Date.parse(entry.time))) return undefined;
  if (typeof entry.id !== "string") entry.id = createHash("sha256").update(line.trim()).digest("hex").slice(0, 8);
  return entry;
}

/** The last `amount` entries, oldest first. It reads only the end of the log, and gives fewer if they are huge. */
export function latestEntries(state: string, amount: number): AuditEntry[] {
  let entries: AuditEntry[] = [];
  for (const file of auditFiles(state).reverse()) {
    const bytes = (amount - entries.length) * MAX_ENTRY_BYTES;
    const size = fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0;
    const end = unlessMissing(() => readPart(file, Math.max(0, size - bytes), bytes)) ?? "";
    // The first line may lack its start. It then doesn't parse, and is skipped.
    entries = [...end.split("\n").flatMap((line) => entryIn(line) ?? []), ...entries];
    if (entries.length >= amount || size > bytes) break;
  }
  return entries.slice(Math.max(0, entries.length - amount));
}

/** Calls `onEntry` for every entry of the log and its rotated parts, oldest first. */
export async function readAudit(state: string, onEntry: (entry: AuditEntry) => void): Promise<AuditReading> {
  const reading: AuditReading = { unreadableLines: 0 };
  const files = auditFiles(state);
  for (const file of files.filter((each) => fs.existsSync(each))) {
    for await (const line of createInterface(fs.createReadStream(file))) {
      if (line.trim() === "") continue;
      const entry = entryIn(line);
      if (entry) {
        if (file === files[0]) reading.reachesBackTo ??= entry.time;
        onEntry(entry);
      } else reading.unreadableLines++;
    }
  }
  return reading;
}

/** A file's whole lines, a batch at a time, from its end. A line that is longer than a batch may lose its end. */
async function* batchesFromEnd(file: fs.promises.FileHandle, size: number): AsyncGenerator<Buffer> {
  for (let end = size; end > 0; ) {
    const start = Math.max(0, end - BATCH_BYTES);
    const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(end - start), 0, end - start, start);
    const bytes = buffer.subarray(0, bytesRead);
    // The first line may lack its start, and is then left for the next batch.
    const partial = start > 0 ? bytes.subarray(0, -1).indexOf(NEWLINE) + 1 : 0;
    yield bytes.subarray(partial);
    end = start + partial;
  }
}

/** The entries in batches, newest first. With `text`, only lines that hold it are parsed, which is far quicker. */
export async function* readAuditBackwards(state: string, text = ""): AsyncGenerator<AuditEntry[]> {
  const inodes = new Set<number>();
  for (const name of auditFiles(state).reverse()) {
    const file = await fs.promises.open(name).catch((error) => {
      if (codeOf(error) !== "ENOENT") throw error;
    });
    if (!file) continue;
    try {
      const { ino, size } = await file.stat();
      // A rotation in the meantime gives the next name to the file that was just read.
      if (inodes.has(ino)) continue;
      inodes.add(ino);
      for await (const bytes of batchesFromEnd(file, size)) {
        const lines = bytes.includes(text) ? bytes.toString().split("\n") : [];
        yield lines.flatMap((line) => (line !== "" && line.includes(text) && entryIn(line)) || []).reverse();
      }
    } finally {
      await file.close();
    }
  }
}
