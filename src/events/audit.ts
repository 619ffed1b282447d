import fs from "node:fs";
import { unlessMissing } from "../errors.ts";
import { makeStoreFolder, PRIVATE_FILE, storePath } from "../store/folder.ts";
import type { AuditEntry, AuditEvent } from "./types.ts";

/** With about 250 bytes an entry, the four files hold some 80,000 events. */
const ROTATE_AT_BYTES = 5 * 1024 * 1024;
const NAMES = ["audit.3.jsonl", "audit.2.jsonl", "audit.1.jsonl", "audit.jsonl"];

export const auditFile = (state: string): string => storePath(state, "audit.jsonl");

/** The log and its rotated parts, oldest first. Some may not exist. */
export const auditFiles = (state: string): string[] => NAMES.map((name) => storePath(state, name));

function rotate(state: string): void {
  auditFiles(state).reduce((older, newer) => {
    unlessMissing(() => fs.renameSync(newer, older));
    return newer;
  });
}

function endsMidLine(descriptor: number): boolean {
  const { size } = fs.fstatSync(descriptor);
  const last = Buffer.alloc(1);
  return size > 0 && fs.readSync(descriptor, last, 0, 1, size - 1) === 1 && last[0] !== 0x0a;
}

export function entryFor(event: AuditEvent): AuditEntry {
  return { version: 1, time: new Date().toISOString(), pid: process.pid, ...event };
}

/** Throws when the store can't be written. One append an entry keeps several processes' lines apart. */
export function appendAudit(state: string, entry: AuditEntry): void {
  makeStoreFolder(state);
  if ((fs.statSync(auditFile(state), { throwIfNoEntry: false })?.size ?? 0) >= ROTATE_AT_BYTES) rotate(state);
  const descriptor = fs.openSync(auditFile(state), "a+", PRIVATE_FILE);
  try {
    // A line torn by a crash or a full disk must not take the next entry with it.
    fs.writeFileSync(descriptor, `${endsMidLine(descriptor) ? "\n" : ""}${JSON.stringify(entry)}\n`);
  } finally {
    fs.closeSync(descriptor);
  }
}
