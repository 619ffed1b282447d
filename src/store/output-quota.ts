// Keeps the full logs within their limits. A ledger spares each new log a look at all the others.
import fs from "node:fs";
import path from "node:path";
import type { OutputLimits } from "../settings/output-limits.ts";
import { staysWithin } from "../system/files.ts";
import { orNothing, unlessMissing } from "../util/errors.ts";

const MAX_FILES = 2000;
const DAY_MS = 86_400_000;
/** What other processes write is noticed this soon. */
const LIST_EVERY_MS = 1000;
/** Another's log that changed this lately may still be growing. */
const GROWING_MS = 60_000;
/** A file's time may be this far from the clock's without meaning anything. */
const SKEW_MS = 2000;

/** A moved store may share its folder, so only files named like this are ever removed. */
const OWN_NAME = /^[\w-]+-[0-9a-f]{16}\.(?:log|txt)$/;

interface LedgerEntry {
  /** For an open log, the size that it has made room for. */
  size: number;
  changed: number;
  /** Set for the logs of this process. An open one is never removed. */
  state?: "open" | "closed";
}

export interface Ledger {
  /** Oldest first, by the order of events and not by the clock, which may be set back. */
  files: Map<string, LedgerEntry>;
  listedAt: number;
}

export const newLedger = (): Ledger => ({ files: new Map(), listedAt: Number.NEGATIVE_INFINITY });

export interface OutputStore extends OutputLimits {
  folder: string;
  /** Gives each prefix a folder of its own. The quota is for all of them together. */
  isByTool?: boolean;
  /** The folder that its agent is kept to. No link that the agent makes may lead the guard out of it. */
  within?: string;
  /** All that one process writes to a folder must share one. */
  ledger: Ledger;
}

function ownFiles(folder: string, isByTool = false): string[] {
  return (unlessMissing(() => fs.readdirSync(folder, { withFileTypes: true })) ?? []).flatMap((entry) => {
    if (isByTool && entry.isDirectory()) return ownFiles(path.join(folder, entry.name));
    return entry.isFile() && OWN_NAME.test(entry.name) ? folder + path.sep + entry.name : [];
  });
}

function entryOf(file: string): LedgerEntry | undefined {
  const stat = fs.lstatSync(file, { throwIfNoEntry: false });
  return stat && { size: stat.size, changed: stat.mtimeMs };
}

/** Enters a file as the newest. */
export function enter({ files }: Ledger, file: string, entry: LedgerEntry): void {
  files.delete(file);
  files.set(file, entry);
}

function list({ folder, isByTool, ledger }: OutputStore): void {
  const now = Date.now();
  const there = new Set(ownFiles(folder, isByTool));
  for (const [file, { state }] of ledger.files) if (state !== "open" && !there.has(file)) ledger.files.delete(file);
  const changed = [...there]
    .flatMap((file) => {
      const known = ledger.files.get(file);
      const entry = known && (known.state || known.changed < now - GROWING_MS) ? undefined : entryOf(file);
      return entry && entry.changed !== known?.changed ? { file, entry } : [];
    })
    .sort((a, b) => a.entry.changed - b.entry.changed);
  changed.forEach(({ file, entry }, index) => {
    // After the clock was set back, the next process would take such a file for newer than all that follow it.
    if (entry.changed > now + SKEW_MS) {
      entry.changed = now - (changed.length - index);
      orNothing(() => fs.utimesSync(file, entry.changed / 1000, entry.changed / 1000));
    }
    enter(ledger, file, entry);
  });
  ledger.listedAt = performance.now();
}

/** Removes what has expired, and then the oldest files, until the quota has room for `coming` at its full size. */
export function sweepOutput(store: OutputStore, coming?: { file: string; bytes: number }): void {
  const { ledger, within } = store;
  if (within && !staysWithin(within, store.folder)) return;
  if (performance.now() - ledger.listedAt > LIST_EVERY_MS) list(store);
  if (coming) enter(ledger, coming.file, { size: coming.bytes, changed: Date.now(), state: "open" });
  const oldest = Date.now() - store.keepDays * DAY_MS;
  let total = 0;
  for (const { size } of ledger.files.values()) total += size;
  for (const [file, { size, changed, state }] of ledger.files) {
    if (state === "open") continue;
    if (total <= store.maxTotalBytes && ledger.files.size <= MAX_FILES && changed >= oldest) break;
    const entry = entryOf(file);
    ledger.files.delete(file);
    total -= size;
    if (entry && entry.changed > changed + SKEW_MS) {
      // Another process has written to it, or named it again.
      ledger.files.set(file, entry);
      total += entry.size;
    } else if (entry) orNothing(() => fs.unlinkSync(file));
  }
}
