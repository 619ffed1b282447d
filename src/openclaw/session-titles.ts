// What people call a session: its label, its group's name, or the person in a direct chat. The fields are those of
// `resolveGatewaySessionDisplayName` in 2026.9.6, less the titles that a model has made of a conversation.
import fs from "node:fs";
import path from "node:path";
import { type Json, tryParse } from "../json/json.ts";
import { orNothing } from "../util/errors.ts";
import { callerOf } from "./caller.ts";
import { agentDatabase, queryDatabase } from "./session-database.ts";

/** A larger index would hold up the gateway's event loop. Its sessions then go by their keys. */
const MAX_INDEX_BYTES = 5 * 2 ** 20;

function titleIn(entry: Json, session: string): string | undefined {
  const origin = /:(direct|dm):/.test(session) ? (entry?.delivery?.origin ?? entry?.origin) : undefined;
  // Telegram's label for a person ends with their id, as in "Ada (@ada) id:7".
  const person = typeof origin?.label === "string" ? origin.label.replace(/ id:\S+$/, "") : undefined;
  return [entry?.label, entry?.groupChannel, entry?.subject, person].find(
    (title) => typeof title === "string" && title,
  );
}

/** Makes a function that reads a session's title from its agent's store. Before 2026.9 that is sessions.json. */
export function sessionTitles(state: string): (session: string) => string | undefined {
  const indexes = new Map<string, Json>();

  function indexOf(agent: string): Json {
    const file = path.join(state, "agents", agent, "sessions", "sessions.json");
    const read = (): Json => fs.statSync(file).size <= MAX_INDEX_BYTES && tryParse(fs.readFileSync(file, "utf8"));
    if (!indexes.has(agent)) indexes.set(agent, orNothing(read));
    return indexes.get(agent);
  }

  return (session) => {
    const { agent } = callerOf(undefined, session);
    if (!agent) return undefined;
    const database = agentDatabase(state, agent);
    const [row] = queryDatabase(database, "SELECT entry_json FROM session_nodes WHERE session_key = ?", session) ?? [];
    return titleIn(row ? tryParse(row.entry_json) : indexOf(agent)?.[session], session);
  };
}
