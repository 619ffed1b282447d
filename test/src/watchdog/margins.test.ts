import fc from "fast-check";
import { expect, test } from "vitest";
import { reserveOf, trackMargins } from "../../../src/watchdog/margins.ts";
import { MB } from "../../../src/watchdog/sample.ts";
import { RULES } from "../../support/samples.ts";

/** Reads, when told to, a gauge that falls steadily from some time on. Gives what is left once it is in its reserve. */
function leftAtReserve(rule, total, perSecond, fromMs) {
  const margins = trackMargins();
  for (let at = 0; ; ) {
    const gauge = { rule, total, free: 0.9 * total - (Math.max(0, at - fromMs) * perSecond) / 1000 };
    const { isLow, waitMs } = margins(gauge, at, RULES);
    if (isLow && gauge.free <= reserveOf(gauge, RULES)) return gauge.free;
    at += Math.min(waitMs, 2000);
  }
}

test.each([
  ["out-of-memory", 1500 * MB, 2000 * MB],
  ["out-of-memory", 64_000 * MB, 2000 * MB],
  ["disk-full", 20_000 * MB, 500 * MB],
  ["process-limit", 280, 100],
])("%s, of %i, is caught in its reserve at any pace up to %i a second", (rule, total, most) => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 100 }), fc.nat(5000), (percent, fromMs) => {
      expect(leftAtReserve(rule, total, (most * percent) / 100, fromMs)).toBeGreaterThan(0);
    }),
  );
});

test("a roomy host needs no check between samples", () => {
  const { isLow, waitMs } = trackMargins()({ rule: "out-of-memory", free: 8000 * MB, total: 16_000 * MB }, 0, RULES);
  expect([isLow, waitMs > 2000]).toEqual([false, true]);
});
