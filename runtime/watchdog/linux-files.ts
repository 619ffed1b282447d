// Reads what a process has open, from /proc/PID/fd and /proc/PID/fdinfo (proc_pid_fdinfo(5)).
import fs from "node:fs";
import { listFolder, numberField, readText } from "../../src/system/proc.ts";
import { orNothing } from "../../src/util/errors.ts";
import type { OpenFiles } from "../../src/watchdog/sample.ts";

/** A process with more open files than this is assumed to be making progress, to bound the cost of a sample. */
const MAX_DESCRIPTORS = 256;
const GPU = /^\/dev\/(nvidia|dri\/|kfd|dxg|accel)/;
const ENDLESS = /^\/dev\/(zero|u?random|full)$/;
const TERMINAL = /^\/dev\/(pts\/|tty)/;
/** Language runtimes read their own statistics from these, which is no progress. */
const NOT_STORAGE = /^\/(proc|sys|dev(?!\/shm))(\/|$)/;
const [READ_ONLY, WRITE_ONLY, ACCESS_MODE] = [0, 1, 3];

function addDescriptor(open: OpenFiles, folder: string, name: string): void {
  const link = `${folder}/fd/${name}`;
  const target = orNothing(() => fs.readlinkSync(link)) ?? "";
  const [, kind, inode] = /^(pipe|socket):\[(\d+)\]$/.exec(target) ?? [];
  open.hasGpu ||= GPU.test(target);
  open.hasEndlessDevice ||= ENDLESS.test(target);
  open.hasEventFd ||= target === "anon_inode:[eventfd]";
  open.stdoutIsNull ||= name === "1" && target === "/dev/null";
  open.printsToPipe ||= (name === "1" || name === "2") && (kind !== undefined || TERMINAL.test(target));
  // Node gives a child sockets as standard streams (libuv's process.c), but their traffic counts in /proc/PID/io.
  if (kind === "socket" && Number(name) > 2) open.sockets.push(Number(inode));
  if (!kind && (!target.startsWith("/") || NOT_STORAGE.test(target))) return;

  const info = kind === "socket" ? undefined : readText(`${folder}/fdinfo/${name}`);
  const mode = info && Number.parseInt(/^flags:\s+(\d+)/m.exec(info)?.[1] ?? "", 8) & ACCESS_MODE;
  if (mode !== WRITE_ONLY && kind) open.readsFrom.push(Number(inode));
  if (mode !== READ_ONLY && kind) open.writesTo.push(Number(inode));
  if (kind) return;
  if (mode !== WRITE_ONLY) open.reading += `${target} ${numberField(info, "pos")}\n`;
  const file = mode === READ_ONLY ? undefined : orNothing(() => fs.statSync(link));
  if (file?.isFile())
    open.writing.push({ device: file.dev, inode: file.ino, bytes: file.blocks * 512, modifiedAt: file.mtimeMs });
}

export function readOpenFiles(folder: string): OpenFiles {
  const names = listFolder(`${folder}/fd`);
  const reading = names.length > MAX_DESCRIPTORS ? String(performance.now()) : "";
  const open: OpenFiles = { sockets: [], readsFrom: [], writesTo: [], reading, writing: [] };
  for (const name of names.slice(0, MAX_DESCRIPTORS)) addDescriptor(open, folder, name);
  return open;
}
