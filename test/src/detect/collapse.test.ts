import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { collapseRepeats } from "../../../src/detect/collapse.ts";
import { cutOf } from "../../support/cuts.ts";
import { chineseProse, LOOPS, OPENING, prose, REPETITIVE_WORK } from "../../support/texts.ts";

const MARKER = "[LLM Stream Guard removed repeated text here.]";
const UNIT = "Let me check the configuration file once more. ";
const ANSWER = "It listens on port 8443.";

describe.each(Object.entries(LOOPS))("a loop of %s", (_, loop) => {
  test.each(["eager", "balanced", "ratio"])("that %s cut keeps its opening, and loses its repeats", (preset) => {
    const cut = loop.slice(0, cutOf(loop, { preset })?.at).toWellFormed();
    const collapsed = collapseRepeats(`${cut}\n\n${ANSWER}`);
    expect(collapsed.startsWith(OPENING.trim())).toBe(true);
    expect(collapsed.endsWith(ANSWER)).toBe(true);
    expect(collapsed).toContain(MARKER);
    expect(collapsed.length).toBeLessThan(Math.max(cut.length * 0.6, 700));
    expect(cutOf(collapsed)).toBeUndefined();
  });
});

test.each([0, 10, 30, 46])("two copies stay, and a last copy of %i characters goes", (partial) => {
  const collapsed = collapseRepeats(OPENING + UNIT.repeat(20) + UNIT.slice(0, partial));
  expect(collapsed).toBe(`${OPENING}${UNIT}${UNIT}\n${MARKER}\n`);
});

test("each of two loops is collapsed, and what is between them stays", () => {
  const between = prose(700);
  const collapsed = collapseRepeats(`${UNIT.repeat(30)}\n${between}\n${"!".repeat(2000)}`);
  expect(collapsed.split(MARKER)).toHaveLength(3);
  expect(collapsed).toContain(between);
});

test("a table of figures before the loop stays whole", () => {
  const table = REPETITIVE_WORK["a loan schedule"].slice(0, 6000);
  expect(collapseRepeats(`${table}\n\n${UNIT.repeat(30)}`)).toContain(table);
});

test("text without repeats is left alone", () => {
  const twice = `${prose(2000)}\n`.repeat(2);
  for (const text of ["", prose(200_000), chineseProse(50_000), twice]) expect(collapseRepeats(text)).toBe(text);
});

test("text never grows, and no character is split", () => {
  const run = fc.tuple(fc.string({ unit: fc.constantFrom(..."ab 1.\n。😀𠮷"), maxLength: 12 }), fc.nat(400));
  fc.assert(
    fc.property(fc.array(run, { maxLength: 5 }), (runs) => {
      const text = runs.map(([unit, copies]) => unit.repeat(copies)).join("");
      const collapsed = collapseRepeats(text);
      expect(collapsed.length).toBeLessThanOrEqual(text.length);
      expect(collapsed.isWellFormed()).toBe(true);
    }),
    { numRuns: 300 },
  );
});
