import path from "node:path";
import { readText } from "../../src/system/proc.ts";

/** This process's cgroup for a controller, and those above it. A container sees its own at the top, under the host's name or none. */
export function findCgroups(root: string, controller: string): { isV1: boolean; folders: string[] } {
  const text = readText(`${root}/proc/self/cgroup`) ?? "";
  const v1 = new RegExp(`^\\d+:(?:[^:]*,)?${controller}(?:,[^:]*)?:(.*)$`, "m").exec(text)?.[1];
  const names = (v1 ?? /^0::(.*)$/m.exec(text)?.[1] ?? "").split("/").filter(Boolean);
  const top = `${root}/sys/fs/cgroup${v1 === undefined ? "" : `/${controller}`}`;
  return { isV1: v1 !== undefined, folders: [top, ...names.map((_, i) => path.join(top, ...names.slice(0, i + 1)))] };
}

/** "No limit" is `max`, or a huge number. */
export const limitIn = (file: string): number =>
  Number(readText(file)?.replace("max", "Infinity") ?? Number.POSITIVE_INFINITY);
