import path from "node:path";
import { readText } from "../../src/system/proc.ts";

/** The folders of this process's cgroup and its ancestors (cgroups(7)). In a container only the top one may exist. */
export function findCgroups(root: string, controller: string): { isV1: boolean; folders: string[] } {
  const text = readText(`${root}/proc/self/cgroup`) ?? "";
  const v1 = new RegExp(`^\\d+:(?:[^:]*,)?${controller}(?:,[^:]*)?:(.*)$`, "m").exec(text)?.[1];
  const names = (v1 ?? /^0::(.*)$/m.exec(text)?.[1] ?? "").split("/").filter(Boolean);
  const top = `${root}/sys/fs/cgroup${v1 === undefined ? "" : `/${controller}`}`;
  return { isV1: v1 !== undefined, folders: [top, ...names.map((_, i) => path.join(top, ...names.slice(0, i + 1)))] };
}

/** Reads a limit. "No limit" is `max`, or a huge number in cgroup v1. */
export const limitIn = (file: string): number =>
  Number(readText(file)?.replace("max", "Infinity") ?? Number.POSITIVE_INFINITY);
