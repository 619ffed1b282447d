import { expect, test } from "vitest";
import { trackRedlines } from "../../../src/watchdog/redline.ts";
import { RULES } from "../../support/samples.ts";

function told(seconds, hostAt) {
  const begun = trackRedlines();
  return Array.from({ length: seconds / 2 }, (_, i) => 2 * i).flatMap((s) =>
    begun({ volumes: [], ...hostAt(s) }, s * 1000, RULES.redline).map(
      ({ resource, folder }) => `${s} ${folder ?? resource}`,
    ),
  );
}

test("an episode is told once though it flickers, and again after a minute below the line", () => {
  expect(told(300, (s) => ({ memory: (s < 100 && s % 4 === 0) || s >= 200 ? 90 : 89.9 }))).toEqual([
    "0 memory",
    "200 memory",
  ]);
});

test("a burst of CPU is no episode", () => {
  expect(told(100, (s) => ({ cpu: s < 6 || s >= 20 ? 100 : 10 }))).toEqual(["26 cpu"]);
});

test("each volume has its own episodes", () => {
  const volumes = (s) => [
    { folder: "/a", percent: 95 },
    { folder: "/b", percent: 80 + s },
  ];
  expect(told(20, (s) => ({ volumes: volumes(s) }))).toEqual(["0 /a", "10 /b"]);
});
