import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { collapseRepeats } from "../../../src/detect/collapse.ts";
import { cutOf } from "../../support/cuts.ts";
import { chineseProse, LOOPS, OPENING, prose, REPETITIVE_WORK } from "../../support/texts.ts";

const MARKER = "[LLM Stream Guard removed repeated text here.]";
const UNIT = "Let me check the configuration file once more. ";

describe.each(Object.entries(LOOPS))("a loop of %s", (_, loop) => {
  test.each(["eager", "balanced", "ratio"])("that %s cut keeps its opening, and loses its repeats", (preset) => {
    const cut = loop.slice(0, cutOf(loop, { preset })?.at).toWellFormed();
    const collapsed = collapseRepeats(cut);
    expect(collapsed.startsWith(OPENING.trim())).toBe(true);
    expect(collapsed).toContain(MARKER);
    expect(collapsed.length).toBeLessThan(Math.max(cut.length * 0.6, 700));
    expect(cutOf(collapsed)).toBeUndefined();
  });
});

test.each([0, 10, 30, 46])("two copies stay, and a last copy of %i characters goes", (partial) => {
  const collapsed = collapseRepeats(OPENING + UNIT.repeat(20) + UNIT.slice(0, partial));
  expect(collapsed).toBe(`${OPENING}${UNIT}${UNIT}\n${MARKER}\n`);
});

test("only the repeats that the text ends in are its loop", () => {
  const healthy = `${UNIT.repeat(30)}\n${prose(700)}\n`;
  expect(collapseRepeats(healthy + "!".repeat(2000))).toSatisfy(
    (text) => text.startsWith(healthy) && text.includes(MARKER),
  );
  const quoting = `${UNIT.repeat(30)}\n\nYou may have seen this line:`;
  expect(collapseRepeats(quoting)).toBe(quoting);
});

test.each([
  ["exact", UNIT.repeat(20)],
  [
    "counting",
    Array.from({ length: 200 }, (_, n) => `Pass ${n} found nothing, so I will look one more time. `).join(""),
  ],
])("rows that are only alike stay, right before an %s loop", (_, loop) => {
  const row = (n) =>
    `INSERT INTO orders (id, customer_id, total, created_at, state) VALUES (${n}, ${(n * 37) % 900}, 5, now(), 0);\n`;
  const rows = Array.from({ length: 60 }, (_, n) => row(n)).join("");
  expect(collapseRepeats(rows + loop)).toSatisfy((text) => text.startsWith(rows) && text.length < rows.length + 400);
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

test("random symbols, which repeat nothing, go from where the detector says that they began", () => {
  const noise = fc.sample(fc.constantFrom(..."&@!*+%"), { numRuns: 30_000, seed: 1 }).join("");
  const text = `${prose(900)}\n\n${noise}`;
  const collapsed = collapseRepeats(text.slice(0, cutOf(text).at));
  expect([collapsed.startsWith(prose(900)), collapsed.includes(MARKER), collapsed.length < 1500]).toEqual([
    true,
    true,
    true,
  ]);
});
