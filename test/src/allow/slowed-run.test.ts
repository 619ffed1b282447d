import { expect, test } from "vitest";
import { allow } from "../../../src/allow/allow.ts";
import { appendAudit, entryFor } from "../../../src/events/audit.ts";
import { allowedCommands, allowedEvents, runLists } from "../../../src/store/kinds.ts";
import { ownIdentity } from "../../../src/system/identity.ts";
import { temporaryFolder } from "../../support/folders.ts";

test.each([
  ["a run that is under way", { run: { id: "a1b2" } }, true, /^Allowed that run/],
  ["a run that the gateway doesn't list", {}, true, /^Allowed that run/],
  ["a run that is over", { run: { id: "ffff" } }, false, /already ended/],
  ["a run that has timed out", { timedOut: true }, false, /already ended/],
  ["a note", { outcome: "warned" }, false, /didn't slow a run/],
])("`allow` on the event of %s", async (_, fields, isAllowed, message) => {
  const state = temporaryFolder();
  runLists.write(state, "1", { ...ownIdentity(), runs: [{ id: "a1b2", startedAt: 0, steps: 40 }] });
  appendAudit(
    state,
    entryFor({ event: "stuck", outcome: "slowed", id: "3fa85f64", repeated: "ls", times: 35, ...fields }),
  );
  expect(await allow(state, "3FA85F64.")).toEqual({ isAllowed, message: expect.stringMatching(message) });
  expect(allowedEvents.keys(state)).toEqual(isAllowed ? ["3fa85f64"] : []);
});

test("allowing many runs doesn't take back the allowance of a running job", () => {
  const state = temporaryFolder();
  allowedCommands.write(state, "job", ownIdentity());
  for (let event = 0; event < 210; event++) allowedEvents.write(state, `event-${event}`, {});
  expect(allowedCommands.keys(state)).toEqual(["job"]);
});
