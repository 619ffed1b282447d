// Running totals for the metrics. They are counted from the audit log, since only that holds the watchdog's events and
// the gateway's own crashes. They are stored: Prometheus reads a counter that falls as reset, and counts all of it anew.
import { createHash } from "node:crypto";
import { type FileHandle, open } from "node:fs/promises";
import { isObject, type Json, tryParse } from "../json/json.ts";
import { metricsRecord } from "../store/kinds.ts";
import { codeOf } from "../util/errors.ts";
import { auditFiles } from "./audit.ts";
import { countEntry, type SeriesTotals } from "./metrics.ts";

/** How much is parsed before the event loop gets a turn. It is far more than any one entry. */
const CHUNK_BYTES = 64 * 1024;
const NEWLINE = 0x0a;

export interface AuditTotals {
  /** Counts what has been added to the log since the last call. */
  update(): Promise<SeriesTotals>;
  /** Throws when the store can't be written. */
  save(): void;
}

const countsIn = (value: Json): Record<string, number> =>
  Object.fromEntries(
    Object.entries(isObject(value) ? value : {}).filter(([, count]) => Number.isSafeInteger(count) && count >= 0),
  );

async function chunkAt(file: FileHandle, position: number): Promise<Buffer> {
  const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(CHUNK_BYTES), 0, CHUNK_BYTES, position);
  return buffer.subarray(0, bytesRead);
}

/** Identifies a log file by its first line, since rotation changes its name and reuses its inode. */
async function keyOf(file: FileHandle): Promise<string> {
  const start = await chunkAt(file, 0);
  const line = start.subarray(0, start.indexOf(NEWLINE) + 1);
  return createHash("sha256").update(line).digest("hex").slice(0, 16);
}

export function createAuditTotals(state: string): AuditTotals {
  const stored = metricsRecord.read(state);
  const totals = countsIn(stored?.totals);
  /** How far each of the log's files has been counted. */
  const offsets = countsIn(stored?.offsets);
  let isChanged = false;
  let running: Promise<SeriesTotals> | undefined;

  async function countFile(file: FileHandle): Promise<string> {
    const key = await keyOf(file);
    for (;;) {
      const offset = offsets[key] ?? 0;
      const chunk = await chunkAt(file, offset);
      // A line that is still being written waits. One that fills a chunk is no entry, and is passed over.
      const length = chunk.lastIndexOf(NEWLINE) + 1 || (chunk.length === CHUNK_BYTES ? CHUNK_BYTES : 0);
      if (length === 0) return key;
      for (const line of chunk.toString("utf8", 0, length).split("\n")) {
        const entry = line.trim() && tryParse(line.trim());
        if (entry?.version === 1) countEntry(totals, entry);
      }
      offsets[key] = offset + length;
      isChanged = true;
    }
  }

  async function countAll(): Promise<SeriesTotals> {
    const present = new Set<string>();
    // Newest first, so that a rotation in the meantime can't move a file past the reader.
    for (const name of auditFiles(state).reverse()) {
      const file = await open(name).catch((error) => (codeOf(error) === "ENOENT" ? undefined : Promise.reject(error)));
      if (file) present.add(await countFile(file).finally(() => file.close()));
    }
    for (const key of Object.keys(offsets)) if (!present.has(key)) delete offsets[key];
    return { ...totals };
  }

  return {
    update: () => (running ??= countAll().finally(() => (running = undefined))),
    save() {
      if (isChanged) metricsRecord.write(state, { totals, offsets });
      isChanged = false;
    },
  };
}
