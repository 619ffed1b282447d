import fc from "fast-check";
import { expect, test } from "vitest";
import { trackMargins } from "../../../src/watchdog/margins.ts";
import { MB } from "../../../src/watchdog/sample.ts";
import { RULES } from "../../support/samples.ts";

/** Looks when it is told to, at a resource that goes at a steady pace from some time on. Gives what is left when it is short. */
function leftAtAlarm(rule, total, perSecond, fromMs) {
  const margins = trackMargins();
  for (let at = 0; ; ) {
    const free = 0.9 * total - (Math.max(0, at - fromMs) * perSecond) / 1000;
    const { short, waitMs } = margins([{ rule, free, total }], at, RULES);
    if (short.length > 0) return free;
    at += Math.min(waitMs, 2000);
  }
}

test.each([
  ["out-of-memory", 1500 * MB, 2000 * MB],
  ["out-of-memory", 64_000 * MB, 4000 * MB],
  ["disk-full", 20_000 * MB, 500 * MB],
  ["process-limit", 280, 100],
])("%s, of %i, is seen coming at any pace up to %i a second", (rule, total, most) => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 100 }), fc.nat(5000), (percent, fromMs) => {
      expect(leftAtAlarm(rule, total, (most * percent) / 100, fromMs)).toBeGreaterThan(0);
    }),
  );
});

test("a load of 140 MB a second may take over 90% of a small host", () => {
  expect(leftAtAlarm("out-of-memory", 1500 * MB, 140 * MB, 0)).toBeLessThan(150 * MB);
});

test("a roomy host needs no look between samples", () => {
  const gauges = [{ rule: "out-of-memory", free: 8000 * MB, total: 16_000 * MB }];
  expect(trackMargins()(gauges, 0, RULES).waitMs).toBeGreaterThan(2000);
});
