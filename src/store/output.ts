// Full copies of what was cut. Nothing here throws: a store that can't be written keeps nothing, and says why.
import fs from "node:fs";
import path from "node:path";
import { codeOf } from "../errors.ts";
import type { OutputLimits } from "../settings/output-limits.ts";
import { OUTPUT_LIMITS } from "../settings/output-limits.ts";
import type { Kept } from "../truncate/notice.ts";
import { PRIVATE_FILE, PRIVATE_FOLDER, storePath } from "./folder.ts";
import type { OutputStore } from "./output-quota.ts";
import { sweepOutput } from "./output-quota.ts";

/** The store in STATE. One that is moved is this with another `folder`. */
export const privateOutput = (state: string, limits: OutputLimits = OUTPUT_LIMITS): OutputStore => ({
  folder: storePath(state, "output"),
  maxFileBytes: limits.maxFileBytes,
  maxTotalBytes: limits.maxTotalBytes,
  keepDays: limits.keepDays,
});

export interface Log {
  /** Where it will be, if it is kept. */
  file: string;
  /** Done with `chunk` when it returns. */
  write(chunk: Uint8Array): void;
  /** Puts all that has come on the disk, as it will all that follows. */
  keep(): Kept;
  close(): void;
  /** Closes it, and removes the file. */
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

function create(store: OutputStore, file: string): number {
  const isNew = fs.mkdirSync(store.folder, { recursive: true, mode: PRIVATE_FOLDER }) !== undefined;
  // A moved store may be in a repository, and output may hold secrets.
  if (isNew && !store.folder.endsWith(storePath(path.sep, "output"))) {
    fs.writeFileSync(path.join(store.folder, ".gitignore"), "*\n", { mode: PRIVATE_FILE });
  }
  if (store.isByTool) fs.mkdirSync(path.dirname(file), { recursive: true, mode: PRIVATE_FOLDER });
  return fs.openSync(file, "wx", PRIVATE_FILE);
}

function quietly(action: () => void): void {
  try {
    action();
  } catch {
    // Tidying up after a failure that has been told already, or that costs only disk space.
  }
}

function logAt(store: OutputStore, file: string, expectedBytes = 0): Log {
  let waiting: Buffer[] | undefined = [];
  let descriptor: number | undefined;
  let size = 0;
  let roomUntil = 0;
  let kept: Kept = ceilingOf(store) > 0 ? { file } : { shortfall: KEEPING_IS_OFF };
  let isOnDisk = false;

  function close(): void {
    const open = descriptor;
    waiting = descriptor = undefined;
    store.reserved?.delete(file);
    if (open !== undefined) quietly(() => fs.closeSync(open));
  }

  function discard(): void {
    close();
    if (isOnDisk) quietly(() => fs.unlinkSync(file));
    isOnDisk = false;
  }

  function append(chunk: Uint8Array): void {
    try {
      if (size > roomUntil || !isOnDisk) {
        roomUntil = Math.min(ceilingOf(store), expectedBytes || size + Math.min(size, SWEEP_EVERY_BYTES));
        store.reserved?.set(file, roomUntil);
        quietly(() => sweepOutput(store, { file, bytes: roomUntil }));
      }
      descriptor ??= create(store, file);
      isOnDisk = true;
      fs.writeFileSync(descriptor, chunk);
    } catch (error) {
      kept = { shortfall: shortfallOf(error) };
      // The command may need the space more.
      discard();
    }
  }

  function keep(): Kept {
    if (waiting && kept.file) append(Buffer.concat(waiting));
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
    if (size > IN_MEMORY_BYTES) keep();
  }

  return { file, write, keep, close, discard };
}

/** A log for output that is still coming, named `PREFIX-ID.log`. */
export function openLog(store: OutputStore, prefix: string): Log {
  // Unique, not secret: the file is made exclusively. node:crypto would slow every start of safe_exec.
  const id = Array.from({ length: 16 }, () => Math.floor(Math.random() * 16).toString(16)).join("");
  return logAt(store, fileIn(store, prefix, `${id}.log`));
}

/** Keeps a text as `PREFIX-HASH.txt`. The same text gets the same file, which is written once. */
export function keepText(store: OutputStore, prefix: string, text: string): Kept {
  const bytes = Buffer.from(text);
  const hash = process.getBuiltinModule("node:crypto").createHash("sha256").update(bytes).digest("hex");
  const file = fileIn(store, prefix, `${hash.slice(0, 16)}.txt`);
  const size = Math.min(bytes.length, ceilingOf(store));
  let isThere = false;
  quietly(() => {
    const stat = fs.lstatSync(file);
    isThere = stat.isFile() && stat.size === size && ceilingOf(store) > 0;
    // Its age starts again, since a conversation still points to it. One of another size was torn by a crash.
    if (isThere) fs.utimesSync(file, new Date(), new Date());
    else fs.unlinkSync(file);
  });
  if (isThere) return size < bytes.length ? { file, shortfall: ceilingHit(store) } : { file };
  const log = logAt(store, file, size);
  log.write(bytes);
  const kept = log.keep();
  log.close();
  return kept;
}
