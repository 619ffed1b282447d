// The gateway's stored sessions and cron runs, read for what they cost. Nothing is written.
import fs from "node:fs";
import path from "node:path";
import { createInterface } from "node:readline";
import { pipeline } from "node:stream";
import { type Json, tryParse } from "../json/json.ts";
import { isFile, namesIn } from "../system/files.ts";
import { orNothing } from "../util/errors.ts";
import { agentDatabase, queryDatabase, rowsOfDatabase, stateDatabase, zstd } from "./session-database.ts";

/** One line of a transcript. `key` is missing for a session that has since been reset or deleted. */
export interface StoredEntry {
  sessionId: string;
  key?: string;
  json: string;
}

export interface Transcripts {
  agent: string;
  file: string;
  entries(): AsyncIterable<StoredEntry> | Iterable<StoredEntry>;
}

function linesOf(file: string): AsyncIterable<string> {
  const bytes = fs.createReadStream(file);
  // The error reaches the reader through the last stream.
  const input = file.endsWith(".zst") ? pipeline(bytes, zstd().createZstdDecompress(), () => {}) : bytes;
  return createInterface({ input, crlfDelay: Number.POSITIVE_INFINITY });
}

function* entriesOfDatabase(file: string): Generator<StoredEntry> {
  const windows = queryDatabase(file, "SELECT session_id, session_key FROM session_windows") ?? [];
  const keys = new Map<string, string>(windows.map((row) => [row.session_id, row.session_key]));
  for (const { json, place } of rowsOfDatabase(file))
    yield { sessionId: place.session ?? "", key: keys.get(place.session ?? ""), json };
}

/** An archived transcript has more after its suffix, as in ID.jsonl.reset.TIME. A trajectory is no transcript. */
const isTranscript = (name: string): boolean => /\.jsonl(\.|$)/.test(name) && !/\.trajectory\.|\.lock$/.test(name);

/** Each agent's database, from 2026.9, and its files of JSON lines that have changed since `since`. */
export function* transcriptsIn(state: string, since: number): Generator<Transcripts> {
  for (const agent of namesIn(path.join(state, "agents"))) {
    const database = agentDatabase(state, agent);
    // On 2026.6 that database has no sessions.
    const hasSessions = queryDatabase(database, "SELECT 1 FROM sqlite_master WHERE name = 'transcript_events'")?.length;
    if (hasSessions) yield { agent, file: database, entries: () => entriesOfDatabase(database) };
    const folder = path.join(state, "agents", agent, "sessions");
    const index = orNothing(() => tryParse(fs.readFileSync(path.join(folder, "sessions.json"), "utf8")));
    const keys = new Map(Object.entries<Json>(index ?? {}).map(([key, session]) => [session?.sessionId, key]));
    for (const name of namesIn(folder).filter(isTranscript)) {
      const [file, sessionId] = [path.join(folder, name), name.replace(/(?:-topic-.*|\..*)$/, "")];
      if (!isFile(file) || fs.statSync(file).mtimeMs < since) continue;
      async function* entries(): AsyncGenerator<StoredEntry> {
        for await (const json of linesOf(file)) yield { sessionId, key: keys.get(sessionId), json };
      }
      yield { agent, file, entries };
    }
  }
}

/** Each finished run of a cron job, in the form of `CronRunLogEntry`: `jobId`, `runAtMs`, `model`, `usage` and so on. */
export async function* cronRunsIn(state: string): AsyncGenerator<Json> {
  const database = stateDatabase(state);
  const queries = [
    // 2026.9, and 2026.6.
    "SELECT source_id AS jobId, agent_id AS agentId, detail_json AS json FROM task_runs WHERE runtime = 'cron'",
    "SELECT job_id AS jobId, entry_json AS json FROM cron_run_logs",
  ];
  for (const { json, ...row } of queries.flatMap((sql) => queryDatabase(database, sql) ?? []))
    yield { ...tryParse(json), ...row };
  const folder = path.join(state, "cron", "runs");
  for (const name of namesIn(folder).filter((each) => each.endsWith(".jsonl")))
    for await (const line of linesOf(path.join(folder, name))) yield tryParse(line) ?? {};
}
