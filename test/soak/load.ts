import { seeded } from "../support/random.ts";

/** The dice for one job. They depend on nothing but the seed and its number, so not on the order of events. */
export function diceFor(seed, index) {
  const { below } = seeded(seeded(seed).below(2 ** 31) + seeded(index).below(2 ** 31));
  const upTo = (most) => 1 + below(most);
  /** Takes names and their weights. */
  function pick(weights) {
    const lots = Object.entries(weights).flatMap(([name, weight]) => Array(weight).fill(name));
    return lots[upTo(lots.length) - 1];
  }
  return { upTo, pick };
}

export const range = (from, to) => Array.from({ length: to - from }, (_, i) => from + i);

/** Maps the items with `width` jobs under way at a time. */
export async function inFlight(width, items, job) {
  const results = [];
  const queue = items.entries();
  await Promise.all(
    range(0, width).map(async () => {
      for (const [at, item] of queue) results[at] = await job(item);
    }),
  );
  return results;
}
