import { leashFor } from "../../src/detect/leash.ts";
import { isObject, type Json, listOf, tryParse } from "../../src/json/json.ts";
import type { SessionRow } from "../../src/openclaw/session-database.ts";
import type { ScanInput } from "./cuts.ts";
import type { RunFinder } from "./runs.ts";

/** Several times the largest entry, a message with images. */
const LONGEST_LINE_CHARS = 256_000_000;

export async function* rowsOfLines(pieces: AsyncIterable<string>): AsyncGenerator<SessionRow> {
  let rest = "";
  let line = 0;
  for await (const piece of pieces) {
    const [first = "", ...others] = piece.split("\n");
    rest += first;
    if (rest.length > LONGEST_LINE_CHARS) throw new Error(`line ${line + 1} is over 256 million characters long`);
    for (const next of others) {
      yield { json: rest, place: { line: ++line } };
      rest = next;
    }
  }
  yield { json: rest, place: { line: line + 1 } };
}

const asString = (value: unknown): string | undefined => (typeof value === "string" ? value : undefined);
const blocksOf = ({ content }: Json): Json[] =>
  typeof content === "string" ? [{ type: "text", text: content }] : listOf(content).filter(isObject);
const joined = (blocks: Json[], type: "text" | "thinking"): string =>
  blocks.map((block) => (block.type === type ? (asString(block[type]) ?? "") : "")).join("");

const placeOf = (entry: Json, { place }: SessionRow): NonNullable<ScanInput["place"]> => ({
  ...place,
  time: asString(entry.timestamp),
  model: asString(entry.message.model),
});

function* inputsOfReply(entry: Json, row: SessionRow, leash: number): Generator<ScanInput> {
  const blocks = blocksOf(entry.message);
  const place = placeOf(entry, row);
  for (const channel of ["thinking", "text"] as const) {
    const text = joined(blocks, channel);
    if (text) yield { channel, leash, pieces: [text], place };
  }
  for (const { type, name, arguments: args } of blocks) {
    if (type !== "toolCall") continue;
    const pieces = [asString(args) ?? JSON.stringify(args ?? {})];
    yield { channel: "tool-args", leash, pieces, place: { ...place, tool: asString(name) } };
  }
}

/** What the model wrote in a session, with the tolerance that the user's message earns. `runs` gets every message. */
export async function* inputsOfRows(
  rows: AsyncIterable<SessionRow> | Iterable<SessionRow>,
  warn: (problem: string) => void,
  runs: RunFinder,
): AsyncGenerator<ScanInput> {
  let leash = 1;
  let session: string | undefined;
  let isSession = false;
  let isEmpty = true;
  let broken = 0;
  let firstBroken: SessionRow["place"] | undefined;
  for await (const row of rows) {
    if (row.json.trim() === "") continue;
    isEmpty = false;
    const parsed = tryParse(row.json);
    if (parsed === undefined) {
      broken++;
      firstBroken ??= row.place;
    }
    // A session that was archived from OpenClaw's database wraps each entry in its row.
    const entry = typeof parsed?.row?.event_json === "string" ? tryParse(parsed.row.event_json) : parsed;
    const role = entry?.message?.role;
    isSession ||= entry?.type === "session" || role !== undefined;
    if (entry?.type === "session" || row.place.session !== session) runs.endTurn();
    session = row.place.session;
    if (role) runs.take(entry.message, placeOf(entry, row));
    if (entry?.type === "session") leash = 1;
    else if (role === "user") leash = leashFor(joined(blocksOf(entry.message), "text"));
    else if (role === "assistant") yield* inputsOfReply(entry, row, leash);
  }
  runs.endTurn();
  if (isEmpty) return;
  if (!isSession) warn("holds no OpenClaw session. To scan a file as plain text, add --channel text");
  else if (firstBroken) {
    const where = firstBroken.line === undefined ? `seq ${firstBroken.seq}` : `line ${firstBroken.line}`;
    warn(`skipped what is not JSON at ${where}${broken > 1 ? `, and in ${broken - 1} more` : ""}`);
  }
}
