import { expect, test } from "vitest";
import { crashLoop } from "../../../src/watchdog/crash-loop.ts";
import { RULES } from "../../support/samples.ts";

const runs = (stages, everySeconds) =>
  stages.split(" ").map((stage, i) => ({ pid: i, stage, startedAt: (1000 + i * everySeconds) * 1000 }));
const restarts = (all, now, reportedAt = 0) =>
  crashLoop(all, (1000 + now) * 1000, reportedAt && (1000 + reportedAt) * 1000, RULES.crashLoop)?.restarts;

test("three starts after crashes within 120 s are a loop, and fewer, slower or cleaner ones are not", () => {
  expect(restarts(runs("killed failed killed running", 50), 151)).toBe(3);
  expect(restarts(runs("killed failed killed running", 60), 181)).toBeUndefined();
  expect(restarts(runs("killed killed running", 5), 11)).toBeUndefined();
  expect(restarts(runs("stopped killed stopped killed stopped running", 5), 26)).toBeUndefined();
});

test("a loop is told again only after the cooldown, and only if it went on", () => {
  expect(restarts(runs("killed killed killed running", 10), 70, 31)).toBeUndefined();
  expect(restarts(runs("killed killed killed killed running", 10), 60, 31)).toBeUndefined();
  expect(restarts(runs("killed killed killed killed running", 10), 61, 31)).toBe(4);
});

test("a clock that was set back neither makes a loop nor hides one", () => {
  expect(restarts(runs("killed killed killed running", 10), -500)).toBeUndefined();
  expect(restarts(runs("killed killed killed running", 10), 31, 5000)).toBe(3);
});
