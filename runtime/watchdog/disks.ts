import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { orNothing } from "../../src/util/errors.ts";
import type { Gauge } from "../../src/watchdog/sample.ts";

/** Linux counts blocks in f_frsize (statvfs(3)). Node gives only f_bsize, which is larger on virtiofs and some FUSE. */
const blockSizeOf = (folder: string): number =>
  Number(orNothing(() => execFileSync("stat", ["-f", "-c", "%S", folder], { stdio: "pipe", timeout: 2000 })));

/** Makes a function that gives one gauge for each volume. As in `df`, root's reserved blocks count for nothing. */
export function createDiskGauges(): (folders: string[]) => Gauge[] {
  const blockSizes = new Map<number, number>();
  return (folders) => {
    const byDevice = new Map<number, Gauge>();
    for (const folder of new Set(folders)) {
      orNothing(() => {
        let existing = folder;
        while (!fs.existsSync(existing)) existing = path.dirname(existing);
        const { dev: device } = fs.statSync(existing);
        if (byDevice.has(device)) return;
        const { blocks, bfree, bavail, bsize } = fs.statfsSync(existing);
        const unit = blockSizes.get(device) ?? (blockSizeOf(existing) || bsize);
        blockSizes.set(device, unit);
        const [free, total] = [bavail * unit, (blocks - bfree + bavail) * unit];
        byDevice.set(device, { rule: "disk-full", folder, device, free, total });
      });
    }
    return [...byDevice.values()];
  };
}
