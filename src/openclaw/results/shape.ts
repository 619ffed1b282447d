import type { Json } from "../../json/json.ts";
import type { CapSettings } from "../../settings/caps.ts";
import { tailShareOf } from "../../settings/caps.ts";
import type { Cap, Limit } from "../../truncate/ends.ts";
import { mostWhole } from "../../truncate/ends.ts";
import type { JsonLimit } from "../../truncate/json.ts";
import type { Kept } from "../../truncate/notice.ts";
import { joinUntrusted as join } from "../untrusted.ts";

/** All that a cut depends on, beside the text. */
export interface Cutting extends Cap {
  isSource?: boolean;
  /** The call's arguments. */
  args: Json;
  settings: CapSettings;
  /** Whether this gateway's `read` can start inside a line. */
  hasCursor: boolean;
  keep(whole: string): Kept;
}

/** Holds one kind of result to a limit. A notice may add its allowance. Text that passes comes back as it is. */
export type Shape = (text: string, cutting: Cutting) => string;

export const fitFor = ({ bytes, lines, settings }: Cutting): JsonLimit => ({
  bytes,
  lines,
  tailShare: tailShareOf(settings),
  join,
});

export function fits(text: string, { bytes, lines }: Limit): boolean {
  if (text.length > bytes || Buffer.byteLength(text) > bytes) return false;
  if (text.length <= lines) return true;
  let start = 0;
  for (let line = 0; line < lines; line++) {
    start = text.indexOf("\n", start) + 1;
    if (start === 0) return true;
  }
  return start === text.length;
}

export const passes = (text: string, cap: Cap): boolean => fits(text, mostWhole(cap));

/** The least that is worth showing of a result. */
export const MIN_BYTES = 128;
const MAX_ROUNDS = 8;

/**
 * For a limit that the cutter can't count in: characters, or bytes after escaping. Cuts to `bytes`, and again to
 * less for as long as `sizeOf` the outcome is over `most`.
 */
export function shrinkTo(
  most: number,
  bytes: number,
  cut: (bytes: number) => string,
  sizeOf: (text: string) => number,
): string {
  for (let round = 1, limit = bytes; ; round++) {
    const text = cut(limit);
    if (sizeOf(text) <= most || limit <= MIN_BYTES || round === MAX_ROUNDS) return text;
    limit = Math.max(MIN_BYTES, Math.floor(((limit * most) / sizeOf(text)) * 0.95 ** round));
  }
}
