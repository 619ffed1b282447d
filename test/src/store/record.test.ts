import { expect, test } from "vitest";
import { liveGatewayRecords } from "../../../src/store/gateways.ts";
import { lastHandlerResult } from "../../../src/store/handler-calls.ts";
import { beginRun, crashLoopToldAt, readRuns } from "../../../src/store/runs.ts";
import { needsWatchdog } from "../../../src/store/watchdog-record.ts";
import { ownIdentity } from "../../../src/system/identity.ts";
import { temporaryFolder } from "../../support/folders.ts";

const NAMES = ["watchdog.json", "crash-loop.json", "handler.json", "gateways/7.json", "runs/1-7.running.json"];

test.each([
  ["torn", "", '{"version":1,"pi'],
  ["a folder", "/inside", ""],
  ["of a dead process, without its start", "", '{"version":1,"pid":4194000,"startedAt":1,"runtime":"1","patches":{}}'],
  ["of another run than its name says", "", '{"version":1,"pid":8,"start":"s","startedAt":1}'],
])("a record that is %s reads as missing, and hides no other", (_, below, text) => {
  const state = temporaryFolder(Object.fromEntries(NAMES.map((name) => [`llm-stream-guard/${name}${below}`, text])));
  beginRun(state, { ...ownIdentity(), startedAt: 2, stage: "running", mode: "on" });
  expect(readRuns(state)).toMatchObject([{ pid: process.pid }]);
  expect(needsWatchdog(state)).toBe(true);
  expect([liveGatewayRecords(state), crashLoopToldAt(state), lastHandlerResult(state)]).toEqual([[], 0, undefined]);
});
