import fs from "node:fs";
import path from "node:path";
import { orNothing, unlessMissing } from "../util/errors.ts";

/** Follows links. */
export const isFile = (file: string): boolean => orNothing(() => fs.statSync(file).isFile()) ?? false;

/** A folder that is missing holds nothing. */
export const namesIn = (folder: string): string[] => unlessMissing(() => fs.readdirSync(folder)) ?? [];

export const readIfThere = (file: string): Buffer | undefined => unlessMissing(() => fs.readFileSync(file));

/** At most `bytes` of a file, as text. */
export function readPart(file: string, start: number, bytes: number): string {
  const descriptor = fs.openSync(file, "r");
  try {
    const part = Buffer.alloc(bytes);
    return part.toString("utf8", 0, fs.readSync(descriptor, part, 0, bytes, start));
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Whether `target`, which need not exist, is still below `root` once links are followed. */
export function staysWithin(root: string, target: string): boolean {
  const real = (file: string): string =>
    fs.lstatSync(file, { throwIfNoEntry: false })
      ? fs.realpathSync(file)
      : path.join(real(path.dirname(file)), path.basename(file));
  return orNothing(() => `${real(target)}${path.sep}`.startsWith(`${real(root)}${path.sep}`)) ?? false;
}
