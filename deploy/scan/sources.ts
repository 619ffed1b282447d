import fs from "node:fs";
import path from "node:path";
import { CHANNELS, type Channel } from "../../src/detect/verdict.ts";
import { rowsOfDatabase } from "../../src/openclaw/session-database.ts";
import type { ScanInput } from "./cuts.ts";
import type { RunFinder } from "./runs.ts";
import { STANDARD_INPUT, textOf } from "./text.ts";
import { inputsOfRows, rowsOfLines } from "./transcript.ts";

const SAVED_CUT = new RegExp(`^cut-(${CHANNELS.join("|")})-.*\\.txt$`, "i");
/** An archived transcript has more after its suffix, as in ID.jsonl.reset.TIME. */
const TRANSCRIPT = /\.jsonl(\.|$)/i;
const DATABASE = /\.sqlite$/i;
const SESSION_START = /^\s*\{\s*"type": ?"(session|message)"/;

/** Takes transcripts from the named folder and from `sessions` folders below it. A workspace holds unrelated JSONL. */
function isWanted(file: string, folder: string): boolean {
  const name = path.basename(file);
  if (SAVED_CUT.test(name) || name === "openclaw-agent.sqlite") return true;
  const isSidecar = /\.(trajectory|checkpoint)\.|\.lock$|^audit\./.test(name);
  const isPlaced = path.relative(folder, file) === name || path.resolve(file).split(path.sep).includes("sessions");
  return TRANSCRIPT.test(name) && !isSidecar && isPlaced;
}

/** The file itself, or the sessions and saved cuts under a folder. */
export async function filesAt(name: string): Promise<string[]> {
  if (name === STANDARD_INPUT || !fs.statSync(name).isDirectory()) return [name];
  const files = (await fs.promises.readdir(name, { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile())
    .map((entry) => path.join(entry.parentPath, entry.name))
    .filter((file) => isWanted(file, name));
  if (files.length === 0) {
    throw new Error(`this folder holds no sessions or saved cuts. Name other files, as in ${path.join(name, "*.txt")}`);
  }
  return files.sort();
}

async function* startingWith(first: string, rest: AsyncIterable<string>): AsyncGenerator<string> {
  yield first;
  yield* rest;
}

interface ReadOptions {
  /** Forces the file to be read as the plain text of this channel. */
  channel: Channel | undefined;
  warn(problem: string): void;
  runs: RunFinder;
}

/** The texts to scan in a file: the replies of its sessions, or else the whole file. */
export async function* inputsOf(file: string, { channel, warn, runs }: ReadOptions): AsyncGenerator<ScanInput> {
  const name = path.basename(file);
  if (!channel && DATABASE.test(name)) return yield* inputsOfRows(rowsOfDatabase(file), warn, runs);
  const savedChannel = SAVED_CUT.exec(name)?.[1]?.toLowerCase() as Channel | undefined;
  const isSavedCut = savedChannel !== undefined;
  const text = textOf(file, { mayHoldNul: isSavedCut });
  const first: string = (await text.next()).value ?? "";
  const pieces = startingWith(first, text);
  const known = channel ?? savedChannel;
  if (!known && (TRANSCRIPT.test(name) || SESSION_START.test(first)))
    yield* inputsOfRows(rowsOfLines(pieces), warn, runs);
  else yield { channel: known ?? "text", leash: 1, pieces, isSavedCut };
}
