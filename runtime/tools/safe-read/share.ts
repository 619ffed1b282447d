// Shares one budget between files, so that a large one can't crowd out the others.
import type { Limit } from "../../../src/truncate/ends.ts";

export interface Renderable {
  render(budget: Limit): string;
}

/** Less than this of a file tells a reader nothing, so further files wait for the next call. */
const MIN_SHARE: Limit = { bytes: 800, lines: 16 };

export const costOf = (text: string): Limit => ({ bytes: Buffer.byteLength(text), lines: text.split("\n").length - 1 });

const combine = (a: Limit, b: Limit, how: (a: number, b: number) => number): Limit => ({
  bytes: how(a.bytes, b.bytes),
  lines: how(a.lines, b.lines),
});

/** Unlike what is left of a limit, a difference may be negative. */
const minus = (a: Limit, b: Limit): Limit => combine(a, b, (x, y) => x - y);

/**
 * Renders as many sections as can have a useful share, in order, and at least one. What a small one doesn't need goes
 * to the others in equal parts. Sections are only made as they are needed: there may be thousands.
 */
export function share<S extends Renderable>(sections: Iterable<S>, budget: Limit): { section: S; text: string }[] {
  const admitted: { section: S; floor: Limit; demand: number; text: string }[] = [];
  let spare = budget;
  for (const section of sections) {
    const whole = costOf(section.render(budget));
    const useful = combine(whole, MIN_SHARE, Math.min);
    // A long name, or a message, can't be made to fit a share.
    const floor = combine(useful, costOf(section.render(useful)), Math.max);
    if (admitted.length > 0 && (floor.bytes > spare.bytes || floor.lines > spare.lines)) break;
    spare = minus(spare, floor);
    const demand = Math.max(whole.bytes / budget.bytes, whole.lines / budget.lines);
    admitted.push({ section, floor, demand, text: "" });
  }
  for (const [served, entry] of admitted.toSorted((a, b) => a.demand - b.demand).entries()) {
    const allowed = combine(entry.floor, spare, (floor, all) => floor + Math.floor(all / (admitted.length - served)));
    entry.text = entry.section.render(allowed);
    spare = minus(spare, minus(costOf(entry.text), entry.floor));
  }
  return admitted;
}
