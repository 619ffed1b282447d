// Newer releases keep sessions in SQLite and compress them with zstd. They run on Node 24, which has both built in.
import fs from "node:fs";
import path from "node:path";
import type { Transform } from "node:stream";
import zlib from "node:zlib";
import type { Json } from "../json/json.ts";
import { orNothing } from "../util/errors.ts";

interface Zstd {
  zstdDecompressSync(bytes: Uint8Array): Buffer;
  createZstdDecompress(): Transform;
}

/** Rows read at a time. A long read would keep a running gateway from trimming its write-ahead log. */
const PAGE_ROWS = 64;

const tooOld = (): Error =>
  new Error(`this format needs Node 24, and this is ${process.version}. Run scan with the gateway's own Node`);

export function zstd(): Zstd {
  if (!("createZstdDecompress" in zlib)) throw tooOld();
  return zlib as unknown as Zstd;
}

/** `timeout` is how many milliseconds it waits for a lock. */
function openReadOnly(file: string, timeout: number): Json {
  const sqlite: Json = process.getBuiltinModule("node:sqlite");
  if (!sqlite) throw tooOld();
  return new sqlite.DatabaseSync(file, { readOnly: true, timeout });
}

/** The database that all agents share, which has the cron jobs and their runs from 2026.6. */
export const stateDatabase = (state: string): string => path.join(state, "state", "openclaw.sqlite");

/** One agent's database, which has its sessions from 2026.9. */
export const agentDatabase = (state: string, agent: string): string =>
  path.join(state, "agents", agent, "agent", "openclaw-agent.sqlite");

/** Gives nothing where Node has no SQLite, or this release has no such database or table. The gateway calls it too. */
export const queryDatabase = (file: string, sql: string, ...values: string[]): Json[] | undefined =>
  orNothing(() => {
    const database = fs.existsSync(file) ? openReadOnly(file, 50) : undefined;
    try {
      return database?.prepare(sql).all(...values);
    } finally {
      database?.close();
    }
  });

/** The entries of every session in an agent's database, which is opened read-only. */
export function* rowsOfDatabase(file: string): Generator<SessionRow> {
  const { zstdDecompressSync } = zstd();
  const database = openReadOnly(file, 5000);
  try {
    const page = database.prepare(
      `SELECT * FROM transcript_events WHERE (session_id, seq) > (?, ?) ORDER BY session_id, seq LIMIT ${PAGE_ROWS}`,
    );
    for (let rows = page.all("", -1); rows.length > 0; rows = page.all(rows.at(-1).session_id, rows.at(-1).seq)) {
      for (const { session_id: session, seq, event_json: json, event_zstd: packed } of rows) {
        yield { json: json ?? zstdDecompressSync(packed).toString(), place: { session, seq } };
      }
    }
  } finally {
    database.close();
  }
}

/** One entry of a session as JSON, and where it stands. */
export interface SessionRow {
  json: string;
  place: { line?: number; session?: string; seq?: number };
}
