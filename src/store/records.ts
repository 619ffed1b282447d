// The record store: small JSON files that one of the guard's processes writes and another reads.
// kinds.ts lists what is stored. A write is atomic, and there is no lock: the last writer of a key wins.
import { createHash } from "node:crypto";
import fs from "node:fs";
import * as v from "valibot";
import { tryParse } from "../json/json.ts";
import { clearStaged, replaceFile } from "../system/atomic.ts";
import { namesIn } from "../system/files.ts";
import { codeOf, orNothing, unlessMissing } from "../util/errors.ts";
import { makeStoreFolder, storePath } from "./folder.ts";
import { isUninstalled } from "./uninstalled.ts";

/** Four times the largest record, which is the copy of the settings. */
const MAX_RECORD_BYTES = 2 ** 20;
/** Pruning goes down to this share of the limit, so that it is not needed again at the next write. */
const PRUNE_TO = 0.9;
/** Errors that no retry would mend. The likely one is a file that root has left in a user's folder. */
const UNUSABLE = ["ENOENT", "ENOTDIR", "EISDIR", "ELOOP", "EACCES"];

interface RecordKind<T> {
  /** Below STATE/llm-stream-guard/. */
  folder: string;
  /** A record that doesn't fit it reads as missing, so that a damaged file affects no other. */
  schema: v.GenericSchema<unknown, T>;
  /** A write that passes this limit removes the records that were changed longest ago. */
  maxRecords: number;
  /** Spares a record from that. For a record with a `pid` and a `start`, pass `isAlive`. */
  isInUse?(record: NoInfer<T>, key: string, state: string): boolean;
}

/** Any text is a key. One that is no safe file name is stored under its hash, which is then a key to the same record. */
const nameOf = (key: string): string =>
  `${/^[\w.-]{1,128}$/.test(key) ? key : createHash("sha256").update(key).digest("hex")}.json`;

/** Defines a kind of record, of which there is one for each key. */
export function keyedRecords<T extends object>({ folder, schema, maxRecords, isInUse }: RecordKind<T>) {
  const fileOf = (state: string, key: string): string => storePath(state, folder, nameOf(key));
  const statOf = (state: string, key: string): fs.Stats | undefined =>
    orNothing(() => fs.statSync(fileOf(state, key), { throwIfNoEntry: false }));

  /** When the record was last written or touched, in milliseconds since 1970. */
  const changedAt = (state: string, key: string): number | undefined => statOf(state, key)?.mtimeMs;

  const keys = (state: string): string[] =>
    namesIn(storePath(state, folder)).flatMap((name) => /^(.+)\.json$/.exec(name)?.[1] ?? []);

  function read(state: string, key: string): T | undefined {
    const stat = statOf(state, key);
    if (!stat?.isFile() || stat.size > MAX_RECORD_BYTES) return undefined;
    try {
      const json = tryParse(fs.readFileSync(fileOf(state, key), "utf8"));
      const parsed = v.safeParse(schema, json);
      return json?.version === 1 && parsed.success ? parsed.output : undefined;
    } catch (error) {
      if (UNUSABLE.includes(codeOf(error) ?? "")) return undefined;
      throw error;
    }
  }

  /** Every record that can be read. */
  const values = (state: string): T[] => keys(state).flatMap((key) => read(state, key) ?? []);

  const remove = (state: string, key: string): void => fs.rmSync(fileOf(state, key), { force: true, recursive: true });

  function prune(state: string, written: string): void {
    if (namesIn(storePath(state, folder)).length <= maxRecords) return;
    clearStaged(storePath(state, folder));
    const dated = keys(state).map((key) => ({ key, time: changedAt(state, key) ?? 0 }));
    let excess = dated.length - Math.ceil(maxRecords * PRUNE_TO);
    for (const { key } of dated.sort((a, b) => a.time - b.time)) {
      if (excess <= 0) return;
      const record = isInUse && read(state, key);
      if (nameOf(key) === nameOf(written) || (record && isInUse(record, key, state))) continue;
      remove(state, key);
      excess--;
    }
  }

  /** Throws if the store can't be written. After an uninstall it does nothing. */
  function write(state: string, key: string, record: T): void {
    if (isUninstalled()) return;
    const text = JSON.stringify({ version: 1, ...record });
    if (Buffer.byteLength(text) > MAX_RECORD_BYTES) throw new Error(`${fileOf(state, key)} would be over 1 MB`);
    makeStoreFolder(state, folder);
    replaceFile(fileOf(state, key), text);
    if (Number.isFinite(maxRecords)) prune(state, key);
  }

  /** Sets `changedAt` to now. Unlike a write, this can't undo another process's write, and works on a full disk. */
  function touch(state: string, key: string): void {
    if (!isUninstalled()) unlessMissing(() => fs.utimesSync(fileOf(state, key), new Date(), new Date()));
  }

  /** Reads a record and removes it. Of several processes that try, one gets it. Another user's record is only removed. */
  const take = (state: string, key: string): T | undefined =>
    unlessMissing(() => {
      const stat = statOf(state, key);
      if (!stat) return undefined;
      const record = read(state, key);
      fs.unlinkSync(fileOf(state, key));
      return stat.uid === (process.getuid?.() ?? stat.uid) ? record : undefined;
    });

  /** Returns false if there is no such record. Of several processes that try, one succeeds, even on a full disk. */
  const rename = (state: string, key: string, newKey: string): boolean =>
    unlessMissing(() => {
      fs.renameSync(fileOf(state, key), fileOf(state, newKey));
      return true;
    }) ?? false;

  /** Changes whenever a record is written, renamed or removed, so that a reader can cache what it has read. */
  const stamp = (state: string): string =>
    unlessMissing(() => [fs.statSync(storePath(state, folder)).mtimeMs, ...keys(state)].join()) ?? "";

  return { read, write, remove, take, rename, touch, changedAt, keys, values, stamp };
}

/** Defines a kind of record of which there is only one, in STATE/llm-stream-guard/NAME.json. */
export function singleRecord<T extends object>(name: string, schema: v.GenericSchema<unknown, T>) {
  const records = keyedRecords({ folder: "", schema, maxRecords: Number.POSITIVE_INFINITY });
  return {
    read: (state: string): T | undefined => records.read(state, name),
    write: (state: string, record: T): void => records.write(state, name, record),
    remove: (state: string): void => records.remove(state, name),
    touch: (state: string): void => records.touch(state, name),
    changedAt: (state: string): number | undefined => records.changedAt(state, name),
  };
}
