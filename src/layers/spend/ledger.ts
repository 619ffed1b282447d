// The stored spend, in STATE/llm-stream-guard/spend/. A process writes only files of its own, DAY.WRITER.json, so any
// number can write at once. The gateway later merges those into DAY.json.
import fs from "node:fs";
import path from "node:path";
import { PRIVATE_FILE, PRIVATE_FOLDER, storePath } from "../../store/folder.ts";
import { namesIn } from "../../system/files.ts";
import { codeOf, orNothing } from "../../util/errors.ts";
import { foldRows, formatLedger, type LedgerFile, type LedgerRow, parseLedger } from "./rows.ts";

/** A year, and the month to compare it with. */
export const KEPT_DAYS = 400;
/** How many of a day's rows keep their session. */
export const WHOLE_ROWS = 40;
/** A writer begins a new file after this long. One that has not changed for twice as long is therefore finished. */
export const WRITER_MS = 3_600_000;

/** Stands for the writer in the names of the files that hold imported spend. */
export const IMPORT_WRITER = "import";

const LEDGER_NAME = /^(\d{4}-\d\d-\d\d)(?:\.[\w-]+)?\.json$/;

export const ledgerFolder = (state: string): string => storePath(state, "spend");

export interface SpendLedger {
  /** By day, oldest first. Only days with a file are in it. */
  days: Map<string, LedgerRow[]>;
  /** The names of the files that are damaged. */
  unreadable: string[];
}

const dayOfFile = (name: string): string => LEDGER_NAME.exec(name)?.[1] ?? "";

const namesFrom = (names: string[], firstDay: string): string[] =>
  names.filter((name) => dayOfFile(name) && dayOfFile(name) >= firstDay).sort();

function ledgerOf(files: Map<string, LedgerFile | undefined>): SpendLedger {
  const ledger: SpendLedger = { days: new Map(), unreadable: [] };
  for (const [name, file] of files) {
    const day = dayOfFile(name);
    if (files.get(`${day}.json`)?.merged.includes(name)) continue;
    if (file) ledger.days.set(day, ledger.days.get(day)?.concat(file.rows) ?? file.rows);
    else ledger.unreadable.push(name);
  }
  return ledger;
}

const orMissing = <T>(work: Promise<T>): Promise<T | undefined> =>
  work.catch((error) => (["ENOENT", "ENOTDIR"].includes(codeOf(error) ?? "") ? undefined : Promise.reject(error)));

/** A file that this user may not read is as good as a damaged one, and must not hide the others. */
const readText = (file: string): Promise<string | undefined> =>
  orMissing(fs.promises.readFile(file, "utf8")).catch((error) =>
    ["EACCES", "EISDIR"].includes(codeOf(error) ?? "") ? "" : Promise.reject(error),
  );

/** Files read at once. Few, so that the gateway's own work doesn't queue behind them in libuv's four threads. */
const PARALLEL_READS = 3;

/** Reads the days from `firstDay` on, without blocking. It leaves out the files that `skips` names. */
export async function readLedger(
  state: string,
  firstDay: string,
  skips?: (name: string) => boolean,
): Promise<SpendLedger> {
  const folder = ledgerFolder(state);
  for (let triesLeft = 2; ; triesLeft--) {
    const names = namesFrom((await orMissing(fs.promises.readdir(folder))) ?? [], firstDay);
    const files = new Map<string, LedgerFile | undefined>(
      names.filter((name) => !skips?.(name)).map((name) => [name, undefined]),
    );
    const queue = files.keys();
    let isMergedMeanwhile = false;
    async function work(): Promise<void> {
      for (const name of queue) {
        const text = await readText(path.join(folder, name));
        isMergedMeanwhile ||= text === undefined;
        files.set(name, parseLedger(text ?? ""));
      }
    }
    await Promise.all(Array.from({ length: PARALLEL_READS }, work));
    if (!isMergedMeanwhile || triesLeft === 0) return ledgerOf(files);
  }
}

/** For a process that is starting, which must know what is spent before its first request. */
export function readLedgerSync(state: string, firstDay: string): SpendLedger {
  const folder = ledgerFolder(state);
  const read = (name: string) => parseLedger(orNothing(() => fs.readFileSync(path.join(folder, name), "utf8")) ?? "");
  return ledgerOf(new Map(namesFrom(namesIn(folder), firstDay).map((name) => [name, read(name)])));
}

/** Replaces a file in one step. */
export async function writeLedger(state: string, name: string, content: LedgerFile, flush = false): Promise<void> {
  const folder = ledgerFolder(state);
  const staged = path.join(folder, `.${name}.writing`);
  const text = formatLedger(content);
  await fs.promises.mkdir(folder, { recursive: true, mode: PRIVATE_FOLDER });
  await fs.promises.writeFile(staged, text, { mode: PRIVATE_FILE, flush });
  await fs.promises.rename(staged, path.join(folder, name));
}

async function mergeDay(state: string, day: string, finished: string[], present: string[]): Promise<void> {
  const read = (name: string) => readText(path.join(ledgerFolder(state), name));
  const text = await read(`${day}.json`);
  const base = text === undefined ? { rows: [], merged: [] } : parseLedger(text);
  // What can't be read is left for a later release, or for the owner.
  if (!base) return;
  // An import that is tried again writes the same names.
  const merged = base.merged.filter((name) => present.includes(name) || name === `${day}.${IMPORT_WRITER}.json`);
  let { rows } = base as LedgerFile;
  for (const name of finished.filter((each) => !merged.includes(each))) {
    const file = parseLedger((await read(name)) ?? "");
    if (!file) continue;
    rows = foldRows([...rows, ...file.rows], WHOLE_ROWS);
    merged.push(name);
  }
  await writeLedger(state, `${day}.json`, { rows, merged }, true);
  for (const name of merged) await fs.promises.rm(path.join(ledgerFolder(state), name), { force: true });
}

/**
 * Merges the finished files, and removes the oldest days. Only a gateway may do this, since a state folder has one.
 * Days are counted and not dated, so that a clock that is years ahead deletes nothing.
 */
export async function compactLedger(state: string, now: number): Promise<void> {
  const folder = ledgerFolder(state);
  const names = (await orMissing(fs.promises.readdir(folder))) ?? [];
  const expired = new Set([...new Set(namesFrom(names, "").map(dayOfFile))].slice(0, -KEPT_DAYS));
  const finished = new Map<string, string[]>();
  for (const name of names) {
    const [file, day] = [path.join(folder, name), dayOfFile(name)];
    if (expired.has(day)) await fs.promises.rm(file, { force: true });
    if (expired.has(day) || name === `${day}.json`) continue;
    const changedAt = (await orMissing(fs.promises.stat(file)))?.mtimeMs ?? now;
    if (now - changedAt < 2 * WRITER_MS) continue;
    if (day) finished.set(day, [...(finished.get(day) ?? []), name]);
    else if (/\.(writing|staged)$/.test(name)) await fs.promises.rm(file, { force: true });
  }
  for (const [day, own] of finished) await mergeDay(state, day, own, names);
}
