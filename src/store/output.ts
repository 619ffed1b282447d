// Full copies of what was cut. Nothing here throws: a store that can't be written keeps nothing, and says why.
import fs from "node:fs";
import path from "node:path";
import type { OutputLimits } from "../settings/output-limits.ts";
import { OUTPUT_LIMITS } from "../settings/output-limits.ts";
import { isFile, readIfThere, staysWithin } from "../system/files.ts";
import type { Kept } from "../truncate/notice.ts";
import { codeOf, orNothing } from "../util/errors.ts";
import { PRIVATE_FILE, PRIVATE_FOLDER, storePath } from "./folder.ts";
import type { OutputStore } from "./output-quota.ts";
import { enter, newLedger, reserveRoom } from "./output-quota.ts";
import { isUninstalled } from "./uninstalled.ts";

/** The default store, in STATE. */
export const privateOutput = (state: string, limits: OutputLimits = OUTPUT_LIMITS): OutputStore => ({
  folder: storePath(state, "output"),
  maxFileBytes: limits.maxFileBytes,
  maxTotalBytes: limits.maxTotalBytes,
  keepDays: limits.keepDays,
  ledger: newLedger(),
});

export interface Log {
  /** Where it will be, if it is kept and not sealed. */
  file: string;
  /** The caller may reuse `chunk` afterwards. */
  write(chunk: Uint8Array): void;
  /** Writes what is buffered to the disk, and from then on writes each chunk at once. */
  keep(): Kept;
  /** Keeps and closes it, under a name that depends only on its content, so that equal outputs get equal notices. */
  seal(): Kept;
  close(): void;
  /** Closes it, and removes the file unless an identical earlier output shares it. */
  discard(): void;
}

/** Most commands print less, and never touch the disk. */
const IN_MEMORY_BYTES = 64 * 1024;
/** A growing log makes room for itself in steps of this size. */
const SWEEP_EVERY_BYTES = 16 * 1024 * 1024;

const shortfallOf = (error: unknown): string =>
  codeOf(error) === "ENOSPC" || codeOf(error) === "EDQUOT"
    ? "the disk is full"
    : `the log can't be written (${codeOf(error) ?? "unknown cause"})`;

const ceilingOf = (store: OutputStore): number => Math.min(store.maxFileBytes, store.maxTotalBytes);
const ceilingHit = (store: OutputStore): string => `a log's ceiling of ${ceilingOf(store)} bytes was hit`;
const KEEPING_IS_OFF = "logs are switched off";

function fileIn(store: OutputStore, prefix: string, ending: string): string {
  // A prefix may be a tool's name, which a model or a server chose.
  const name = prefix.replace(/[^\w-]|^-/g, "_").slice(0, 40) || "_";
  return path.join(store.folder, store.isByTool ? name : "", `${name}-${ending}`);
}

/** Only the guard's own files, since `caps.logs.folder` may hold others. */
const IGNORED = `/*-${"?".repeat(16)}.log\n/*-${"?".repeat(16)}.txt\n`;

/** Output may hold secrets, and a workspace or the state folder may be, or become, a repository. */
function hideFromGit(file: string): void {
  // Reading a FIFO of that name would block the gateway.
  if (fs.existsSync(file) && !isFile(file)) return;
  const rules = readIfThere(file);
  if (!rules?.includes(IGNORED))
    fs.appendFileSync(file, `${rules ? "" : "/.gitignore"}\n${IGNORED}`, { mode: PRIVATE_FILE });
}

function create(file: string, within: string | undefined): number {
  const ignoreFile = path.join(path.dirname(file), ".gitignore");
  if (within && !staysWithin(within, ignoreFile))
    throw Object.assign(new Error(`a link leads out of ${within}`), { code: "ELOOP" });
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: PRIVATE_FOLDER });
  hideFromGit(ignoreFile);
  return fs.openSync(file, "wx", PRIVATE_FILE);
}

const hex = (number: number): string => (number >>> 0).toString(16).padStart(8, "0");
/** Unique, not secret: the file is made exclusively. node:crypto would slow every start of safe_exec. */
const randomId = (): string => hex(Math.random() * 2 ** 32) + hex(Math.random() * 2 ** 32);

/** A log for output that is still coming, named `PREFIX-ID.log`. `whole` is for a text that is known in advance. */
export function openLog(store: OutputStore, prefix: string, whole?: { file: string; bytes: number }): Log {
  let file = fileIn(store, prefix, `${randomId()}.log`);
  let waiting: Buffer[] | undefined = [];
  let descriptor: number | undefined;
  let size = 0;
  let checksum = 0;
  let roomUntil = 0;
  let kept: Kept = ceilingOf(store) > 0 ? { file } : { shortfall: KEEPING_IS_OFF };
  let isRemovable = false;

  function close(): void {
    const open = descriptor;
    waiting = descriptor = undefined;
    if (open === undefined) return;
    // Its age starts now, however long its command was quiet.
    if (!whole) orNothing(() => fs.futimesSync(open, new Date(), new Date()));
    orNothing(() => fs.closeSync(open));
    enter(store.ledger, file, { size, changed: Date.now(), state: "closed" });
  }

  function discard(): void {
    close();
    if (!isRemovable) return;
    isRemovable = false;
    store.ledger.files.delete(file);
    orNothing(() => fs.unlinkSync(file));
  }

  function fail(shortfall: string): void {
    kept = { shortfall };
    // The command may need the space more.
    discard();
  }

  /** Why the log can't grow to `size`, if it can't. */
  function obstacle(): string | undefined {
    if (isUninstalled()) return "the guard was uninstalled";
    if (size <= roomUntil && descriptor !== undefined) return undefined;
    const wanted = Math.min(ceilingOf(store), whole?.bytes ?? size + Math.min(size, SWEEP_EVERY_BYTES));
    roomUntil = orNothing(() => reserveRoom(store, file, size, wanted)) ?? wanted;
    return size > roomUntil ? "the disk is short of space" : undefined;
  }

  function append(chunk: Uint8Array): void {
    try {
      const shortfall = obstacle();
      if (shortfall) {
        // What is on the disk stays, since a notice may already name it.
        kept = descriptor === undefined ? { shortfall } : { file, shortfall };
        size -= chunk.length;
        return;
      }
      isRemovable = true;
      descriptor ??= create(file, store.within);
      fs.writeFileSync(descriptor, chunk);
      if (!whole) checksum = process.getBuiltinModule("node:zlib").crc32(chunk, checksum);
    } catch (error) {
      fail(shortfallOf(error));
    }
  }

  function keep(): Kept {
    if (waiting && kept.file) append(Buffer.concat(waiting));
    else if (descriptor !== undefined && !fs.existsSync(file)) fail("the log was removed while the command ran");
    waiting = undefined;
    return kept;
  }

  function write(chunk: Uint8Array): void {
    if (kept.shortfall || (!waiting && descriptor === undefined)) return;
    const part = chunk.subarray(0, ceilingOf(store) - size);
    if (part.length < chunk.length) kept = { file, shortfall: ceilingHit(store) };
    size += part.length;
    if (waiting) waiting.push(Buffer.from(part));
    else append(part);
    if (waiting && size > IN_MEMORY_BYTES) keep();
  }

  function seal(): Kept {
    if (!keep().file || descriptor === undefined || isUninstalled()) return kept;
    const name = whole?.file ?? fileIn(store, prefix, `${hex(checksum)}${hex(size)}.log`);
    // A rename replaces an identical log atomically, even while another gateway does the same.
    orNothing(() => {
      const isNew = !fs.existsSync(name);
      fs.renameSync(file, name);
      store.ledger.files.delete(file);
      [file, kept, isRemovable] = [name, { ...kept, file: name }, isNew];
    });
    close();
    return kept;
  }

  return { file, write, keep, seal, close, discard };
}

/** Keeps a text as `PREFIX-HASH.txt`. The same text gets the same file, which is written once. */
export function keepText(store: OutputStore, prefix: string, text: string): Kept {
  const bytes = Buffer.from(text);
  const hash = process.getBuiltinModule("node:crypto").createHash("sha256").update(bytes).digest("hex");
  const file = fileIn(store, prefix, `${hash.slice(0, 16)}.txt`);
  const size = Math.min(bytes.length, ceilingOf(store));
  const stat = orNothing(() => fs.lstatSync(file, { throwIfNoEntry: false }));
  if (stat?.isFile() && stat.size === size && ceilingOf(store) > 0) {
    // Its age starts again, since a conversation still points to it.
    orNothing(() => fs.utimesSync(file, new Date(), new Date()));
    if (store.ledger.files.has(file)) enter(store.ledger, file, { size, changed: Date.now(), state: "closed" });
    return size < bytes.length ? { file, shortfall: ceilingHit(store) } : { file };
  }
  const log = openLog(store, prefix, { file, bytes: size });
  log.write(bytes);
  return log.seal();
}
