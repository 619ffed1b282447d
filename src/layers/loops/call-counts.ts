// Counts the calls of one reply by value. Each is short and whole, so no detector of text would see them loop.
import type { Json } from "../../json/json.ts";
import { isObject } from "../../json/json.ts";

/** Calls that an earlier one in the reply has made already. A person may ask for a few equal ones. */
const MAX_REPEATS = 8;
/** A call without arguments may bring something new each time, as `next_ticket` does. */
const EMPTY_WEIGHT = 1 / 4;
/** Calls that differ only in their numbers, as pages and chapters do. */
const MAX_SIMILAR = 200;
const MAX_REMEMBERED = 512;

/** Servers vary the order of the keys. */
const inOrder = (_: string, value: Json): Json =>
  isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;

/** Makes a function that takes each call, and returns the signal and the calls once they are a loop. */
export function countCalls(
  leash: number,
): (tool: string, args: Json) => { signal: string; calls: string[] } | undefined {
  const byShape = new Map<string, string[]>();
  const repeats: string[] = [];
  let [weight, remembered] = [0, 0];
  return (tool, args) => {
    const text = JSON.stringify(args, inOrder);
    const call = `${tool} ${text}`.trimStart();
    const shape = call.replace(/\d+/g, "0");
    const similar = byShape.get(shape) ?? [];
    if (similar.includes(call)) {
      repeats.push(call);
      weight += text === "{}" ? EMPTY_WEIGHT : 1;
    } else if (remembered++ < MAX_REMEMBERED * leash) byShape.set(shape, [...similar, call]);
    if (weight >= MAX_REPEATS * leash) return { signal: "equal-calls", calls: repeats };
    return similar.length >= MAX_SIMILAR * leash ? { signal: "similar-calls", calls: similar } : undefined;
  };
}
