import path from "node:path";
import { expect, test } from "vitest";
import { createAlertLimit } from "../../../src/events/alert-limit.ts";
import { tellsOwner } from "../../../src/events/events.ts";
import { temporaryFolder } from "../../support/folders.ts";

const HOUR = 3_600_000;

test("each kind has its own limit for an hour, which outlasts a restart", () => {
  const state = temporaryFolder();
  const afterRestart = (kind, now) => createAlertLimit(state)(kind, 2, now);
  expect([0, 1, 2].map((now) => afterRestart("loop", now))).toEqual([true, true, false]);
  expect(afterRestart("runaway", 3)).toBe(true);
  expect([HOUR - 1, HOUR].map((now) => afterRestart("loop", now))).toEqual([false, true]);
});

test("the limit holds where nothing can be stored", () => {
  const mayAlert = createAlertLimit(path.join(temporaryFolder({ file: "" }), "file"));
  expect([0, 1, 2].map((now) => mayAlert("loop", 2, now))).toEqual([true, true, false]);
});

test.each([
  ["loop", "retried", true],
  ["loop", "observed", false],
  ["runaway", "killed", true],
  ["runaway", "reported", false],
  ["crash-loop", "incident", true],
  ["cap", "cut", false],
])("a %s that is %s gets an alert: %s", (event, outcome, expected) => {
  expect(tellsOwner({ event, outcome })).toBe(expected);
});
