import { expect, test } from "vitest";
import { PACKAGE } from "../support/install.ts";
import { fixture, RELEASES } from "./fixtures.ts";
import { surfaceOf } from "./surface.ts";

test("every released export, option, command, flag, setting, variable and JSON field is still there", async () => {
  const present = new Set(await surfaceOf(PACKAGE));
  const released = RELEASES.flatMap((release) => fixture(release, "surface"));
  expect(released.length).toBeGreaterThan(400);
  expect(released.filter((line) => !present.has(line))).toEqual([]);
});
