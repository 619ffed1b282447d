// What a process has open, from /proc/PID/fd.

import fs from "node:fs";
import { figure, listFolder, readText } from "../../src/system/proc.ts";
import { orNothing } from "../../src/util/errors.ts";
import type { OpenFiles } from "../../src/watchdog/sample.ts";

/** A process with more open files is taken to be getting somewhere, without a look at each. */
const MAX_DESCRIPTORS = 256;
const GPU = /^\/dev\/(nvidia|dri\/|kfd|dxg|accel)/;
const ENDLESS = /^\/dev\/(zero|u?random|full)$/;
const TERMINAL = /^\/dev\/(pts\/|tty)/;
/** Runtimes read their own figures there. */
const NOT_STORAGE = /^\/(proc|sys|dev(?!\/shm))(\/|$)/;
const [READ_ONLY, WRITE_ONLY, ACCESS_MODE] = [0, 1, 3];

function addDescriptor(open: OpenFiles, folder: string, name: string): void {
  const link = `${folder}/fd/${name}`;
  const target = orNothing(() => fs.readlinkSync(link)) ?? "";
  const [, kind, inode] = /^(pipe|socket):\[(\d+)\]$/.exec(target) ?? [];
  open.holdsGpu ||= GPU.test(target);
  open.holdsEndless ||= ENDLESS.test(target);
  open.holdsWaker ||= target === "anon_inode:[eventfd]";
  open.discards ||= name === "1" && target === "/dev/null";
  open.printsToPipe ||= (name === "1" || name === "2") && (kind !== undefined || TERMINAL.test(target));
  // A command's standard streams are sockets too, but it uses `read` and `write` on those.
  if (kind === "socket" && Number(name) > 2) open.sockets.push(Number(inode));
  if (!kind && (!target.startsWith("/") || NOT_STORAGE.test(target))) return;

  const info = kind === "socket" ? undefined : readText(`${folder}/fdinfo/${name}`);
  const mode = info && Number.parseInt(/^flags:\s+(\d+)/m.exec(info)?.[1] ?? "", 8) & ACCESS_MODE;
  if (mode !== WRITE_ONLY && kind) open.readsFrom.push(Number(inode));
  if (mode !== READ_ONLY && kind) open.writesTo.push(Number(inode));
  if (kind) return;
  if (mode !== WRITE_ONLY) open.reading += `${target} ${figure(info, "pos")}\n`;
  const file = mode === READ_ONLY ? undefined : orNothing(() => fs.statSync(link));
  if (file?.isFile())
    open.writing.push({ device: file.dev, inode: file.ino, bytes: file.blocks * 512, modifiedAt: file.mtimeMs });
}

export function readOpenFiles(folder: string): OpenFiles {
  const names = listFolder(`${folder}/fd`);
  const open: OpenFiles = {
    sockets: [],
    readsFrom: [],
    writesTo: [],
    reading: names.length > MAX_DESCRIPTORS ? String(performance.now()) : "",
    writing: [],
    device: orNothing(() => fs.statSync(`${folder}/cwd`).dev),
    holdsGpu: false,
    holdsWaker: false,
    holdsEndless: false,
    discards: false,
    printsToPipe: false,
  };
  for (const name of names.slice(0, MAX_DESCRIPTORS)) addDescriptor(open, folder, name);
  return open;
}
