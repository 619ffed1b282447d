import fs from "node:fs";
import path from "node:path";
import { pipeline, type Readable } from "node:stream";
import { CHANNELS, type Channel } from "../../src/loop/verdict.ts";
import type { Subject } from "./cuts.ts";
import { rowsOfDatabase, zstd } from "./database.ts";
import { rowsOfLines, subjectsOfRows } from "./transcript.ts";

export const STANDARD_INPUT = "-";

const SAVED_CUT = new RegExp(`^cut-(${CHANNELS.join("|")})-.*\\.txt$`, "i");
/** An archived transcript has more after its suffix, as in ID.jsonl.reset.TIME. */
const TRANSCRIPT = /\.jsonl(\.|$)/i;
const DATABASE = /\.sqlite$/i;
const SESSION_START = /^\s*\{\s*"type": ?"(session|message)"/;

function isWanted(file: string): boolean {
  const name = path.basename(file);
  if (SAVED_CUT.test(name) || name === "openclaw-agent.sqlite") return true;
  const isSidecar = /\.(trajectory|checkpoint)\.|\.lock$/.test(name);
  return TRANSCRIPT.test(name) && !isSidecar && path.resolve(file).split(path.sep).includes("sessions");
}

/** The file itself, or the sessions and saved cuts under a folder. */
export async function filesAt(name: string): Promise<string[]> {
  if (name === STANDARD_INPUT || !fs.statSync(name).isDirectory()) return [name];
  const files = (await fs.promises.readdir(name, { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile())
    .map((entry) => path.join(entry.parentPath, entry.name))
    .filter(isWanted);
  if (files.length === 0) throw new Error("this folder holds no sessions or saved cuts. Name the files to scan");
  return files.sort();
}

async function* textOf(file: string): AsyncGenerator<string> {
  let bytes: Readable = file === STANDARD_INPUT ? process.stdin : fs.createReadStream(file);
  // A failure reaches the loop below through the last stream.
  if (/\.zst$/i.test(file)) bytes = pipeline(bytes, zstd().createZstdDecompress(), () => {});
  const decoder = new TextDecoder();
  for await (const chunk of bytes) {
    if (chunk.includes(0) && !SAVED_CUT.test(path.basename(file))) {
      throw new Error("this is not UTF-8 text. Unpack it, or save it as UTF-8");
    }
    yield decoder.decode(chunk, { stream: true });
  }
  yield decoder.decode();
}

async function* startingWith(first: string, rest: AsyncIterable<string>): AsyncGenerator<string> {
  yield first;
  yield* rest;
}

interface Reading {
  /** Forces the file to be read as the plain text of this channel. */
  channel: Channel | undefined;
  warn(problem: string): void;
}

/** What a file holds to judge: itself, or the replies of its sessions. */
export async function* subjectsOf(file: string, { channel, warn }: Reading): AsyncGenerator<Subject> {
  const name = path.basename(file);
  if (!channel && DATABASE.test(name)) return yield* subjectsOfRows(rowsOfDatabase(file), warn);
  const text = textOf(file);
  const first: string = (await text.next()).value ?? "";
  const pieces = startingWith(first, text);
  const known = channel ?? (SAVED_CUT.exec(name)?.[1]?.toLowerCase() as Channel | undefined);
  if (!known && (TRANSCRIPT.test(name) || SESSION_START.test(first))) yield* subjectsOfRows(rowsOfLines(pieces), warn);
  else yield { channel: known ?? "text", leash: 1, pieces };
}
