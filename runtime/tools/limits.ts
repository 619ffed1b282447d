// What safe_exec and safe_read share as commands.

import { printable } from "../../src/util/printable.ts";

export const WRONG_USAGE = 2;

export class UsageError extends Error {}

/** Output is held in memory up to the limit, and no model's context takes more than this. */
const MAX_LIMIT_BYTES = 16 * 1024 * 1024;

/** A limit from the environment. An empty variable counts as unset. */
export function bytesFrom(env: NodeJS.ProcessEnv, name: string, min: number): number | undefined {
  const text = env[name]?.trim();
  if (!text) return undefined;
  if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= MAX_LIMIT_BYTES) return Number(text);
  throw new UsageError(
    `${name} must be a whole number of bytes from ${min} to ${MAX_LIMIT_BYTES}, not "${printable(text)}"`,
  );
}
