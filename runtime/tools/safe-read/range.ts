import { UsageError } from "../limits.ts";

/** Which part of a file is wanted. */
export interface Range {
  /** The first line, from 1. Negative counts from the end. */
  offset?: number;
  /** The first byte, from 0, in place of `offset`. */
  cursor?: number;
  /** How many lines. */
  limit?: number;
}

const SUFFIX = /^(.+):(?:(\d{1,15})-(\d{1,15})?|(?:(-?\d{1,15})|@(\d{1,15}))(?:\+(\d{1,15}))?)$/s;

/** Splits `FILE:10-20`, `FILE:10`, `FILE:10+5`, `FILE:-50` or `FILE:@4096`. */
export function splitRange(argument: string): { name: string; range: Range } | undefined {
  const [, name, first, last, offset, cursor, count] = SUFFIX.exec(argument) ?? [];
  if (name === undefined) return undefined;
  const start = cursor ? { cursor: Number(cursor) } : { offset: Number(first ?? offset) || 1 };
  const limit = last ? Number(last) - (start.offset ?? 1) + 1 : count ? Number(count) : undefined;
  if (limit !== undefined && limit < 1) {
    throw new UsageError(`the range ${argument.slice(name.length)} holds no line; write it as :FIRST-LAST`);
  }
  return { name, range: { ...start, limit } };
}

/** The range as options of the command. */
export const rangeOptions = ({ offset, cursor, limit }: Range): string[] =>
  Object.entries({ offset, cursor, limit }).flatMap(([name, value]) =>
    value === undefined ? [] : [`--${name} ${value}`],
  );
