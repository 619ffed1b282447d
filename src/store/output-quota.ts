// Keeps the full logs within their limits. A ledger in memory saves listing the folder for every new log.
import fs from "node:fs";
import path from "node:path";
import type { OutputLimits } from "../settings/output-limits.ts";
import { staysWithin } from "../system/files.ts";
import { orNothing, unlessMissing } from "../util/errors.ts";
import { sum } from "../util/sum.ts";

const MAX_FILES = 2000;
const DAY_MS = 86_400_000;
/**
 * Logs leave this much of their disk free, whichever is less. It is twice the margin at which the watchdog, by
 * default, takes a disk to be full.
 */
const RESERVE = { share: 0.1, bytes: 400 * 2 ** 20 };
/** Of the space above the reserve, logs take at most this share, so that they shrink as other files grow. */
const SHARE_OF_SPACE = 0.25;
/** What other processes write is noticed this soon. */
const LIST_EVERY_MS = 1000;
/** Another process's log that changed this recently may still be growing. */
const GROWING_MS = 60_000;
/** File times may be this coarse (FAT), so a smaller difference means nothing. */
const SKEW_MS = 2000;

/** `caps.logs.folder` may hold other files, so only files named like this are ever removed. */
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
  /** The folder that the agent is confined to. The guard follows no link that leads out of it. */
  within?: string;
  /** Within one process, all stores of the same folder must share a ledger. */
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

/** A folder that doesn't exist yet will be on its parent's disk. */
const diskOf = (folder: string): fs.StatsFs | undefined =>
  orNothing(() => fs.statfsSync(folder)) ??
  (folder === path.dirname(folder) ? undefined : diskOf(path.dirname(folder)));

/** How many bytes of logs the disk can spare, those that are there included. */
function diskAllowance({ folder, ledger }: OutputStore): number {
  const disk = diskOf(folder);
  // Some FUSE file systems report no size.
  if (!disk?.blocks) return Number.POSITIVE_INFINITY;
  const reserve = Math.min(disk.blocks * disk.bsize * RESERVE.share, RESERVE.bytes);
  let space = disk.bavail * disk.bsize - reserve;
  for (const [file, { size, state }] of ledger.files) space += state === "open" ? (entryOf(file)?.size ?? 0) : size;
  return Math.max(0, Math.floor(space * SHARE_OF_SPACE));
}

/** Whether the logs in the ledger take more than the disk can now spare. It doesn't list the folder. */
export function crowdsDisk(store: OutputStore): boolean {
  const total = sum([...store.ledger.files.values()].map(({ size }) => size));
  return total > 0 && total > diskAllowance(store);
}

/**
 * Makes room for an open log to grow to `wanted` bytes, or to fewer on a short disk. Returns the size that it may
 * reach. If that is less than `needed`, no other log is removed for its sake.
 */
export function reserveRoom(store: OutputStore, file: string, needed: number, wanted: number): number {
  sweepOutput(store);
  const others = [...store.ledger.files].filter(([other, { state }]) => state === "open" && other !== file);
  const size = Math.min(wanted, diskAllowance(store) - sum(others.map(([, entry]) => entry.size)));
  if (size < needed) return size;
  enter(store.ledger, file, { size, changed: Date.now(), state: "open" });
  sweepOutput(store);
  return size;
}

/** Removes the expired logs, and then the oldest, until the rest fit both the quota and the disk. */
export function sweepOutput(store: OutputStore): void {
  const { ledger, within } = store;
  if (within && !staysWithin(within, store.folder)) return;
  if (performance.now() - ledger.listedAt > LIST_EVERY_MS) list(store);
  const oldest = Date.now() - store.keepDays * DAY_MS;
  const quota = Math.min(store.maxTotalBytes, diskAllowance(store));
  let total = 0;
  for (const { size } of ledger.files.values()) total += size;
  for (const [file, { size, changed, state }] of ledger.files) {
    if (state === "open") continue;
    if (total <= quota && ledger.files.size <= MAX_FILES && changed >= oldest) break;
    const entry = entryOf(file);
    ledger.files.delete(file);
    total -= size;
    if (entry && entry.changed > changed + SKEW_MS) {
      // Another process has written to it or reused it, so it counts as new.
      ledger.files.set(file, entry);
      total += entry.size;
    } else if (entry) orNothing(() => fs.unlinkSync(file));
  }
}
