import { randomBytes } from "node:crypto";
import fs from "node:fs";
import type { Caller } from "../openclaw/caller.ts";
import { redact, type Variables } from "../redact/redact.ts";
import { makeStoreFolder, PRIVATE_FILE, storePath } from "../store/folder.ts";
import { codeOf, unlessMissing } from "../util/errors.ts";
import { printableJson } from "../util/printable.ts";
import type { AuditEntry, AuditEvent } from "./events.ts";

/** With about 350 bytes an entry, the four files hold some 60,000 events. */
const ROTATE_AT_BYTES = 5 * 1024 * 1024;
/** A rotation takes a millisecond, so the holder of an older lock was killed. */
const STALE_LOCK_MS = 60_000;
const NAMES = ["audit.3.jsonl", "audit.2.jsonl", "audit.1.jsonl", "audit.jsonl"];

export const auditFile = (state: string): string => storePath(state, "audit.jsonl");

/** The log and its rotated parts, oldest first. Some may not exist. */
export const auditFiles = (state: string): string[] => NAMES.map((name) => storePath(state, name));

const isFull = (state: string): boolean =>
  (fs.statSync(auditFile(state), { throwIfNoEntry: false })?.size ?? 0) >= ROTATE_AT_BYTES;

/** Only the holder of the lock renames files. Other writers don't wait: they append to the old file or the new one. */
function rotate(state: string): void {
  const lock = storePath(state, "audit.lock");
  try {
    fs.writeFileSync(lock, "", { flag: "wx", mode: PRIVATE_FILE });
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
    const lockedAt = fs.statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (Math.abs(Date.now() - lockedAt) > STALE_LOCK_MS) fs.rmSync(lock, { force: true });
    return;
  }
  try {
    // Another writer may have rotated the log since this one checked its size.
    if (!isFull(state)) return;
    auditFiles(state).reduce((older, newer) => {
      unlessMissing(() => fs.renameSync(newer, older));
      return newer;
    });
  } finally {
    fs.rmSync(lock, { force: true });
  }
}

function endsMidLine(descriptor: number): boolean {
  const { size } = fs.fstatSync(descriptor);
  const last = Buffer.alloc(1);
  return size > 0 && fs.readSync(descriptor, last, 0, 1, size - 1) === 1 && last[0] !== 0x0a;
}

/** The fields that quote a model, a command or an error. Paths and ids stay whole, since programs follow them. */
const QUOTING_FIELDS = ["cause", "command", "job", "program", "repeated"];

/** The entry for the log and the alert, with secrets hidden. An event that a notice has named brings its own id. */
export function entryFor(event: AuditEvent, { agent, session }: Caller = {}, variables?: () => Variables): AuditEntry {
  const quotations = Object.entries(event)
    .filter(([field, text]) => QUOTING_FIELDS.includes(field) && typeof text === "string")
    .map(([field, text]) => [field, redact(text, variables?.())]);
  const id = randomBytes(4).toString("hex");
  return {
    version: 1,
    id,
    time: new Date().toISOString(),
    pid: process.pid,
    agent,
    session,
    ...event,
    ...Object.fromEntries(quotations),
  };
}

/** Throws when the store can't be written. Each entry is a single append, so several processes' lines don't mix. */
export function appendAudit(state: string, entry: AuditEntry): void {
  makeStoreFolder(state);
  if (isFull(state)) rotate(state);
  const descriptor = fs.openSync(auditFile(state), "a+", PRIVATE_FILE);
  try {
    // A line torn by a crash or a full disk must not take the next entry with it.
    fs.writeFileSync(descriptor, `${endsMidLine(descriptor) ? "\n" : ""}${printableJson(entry)}\n`);
  } finally {
    fs.closeSync(descriptor);
  }
}
