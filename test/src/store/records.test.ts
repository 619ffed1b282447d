import fs from "node:fs";
import fc from "fast-check";
import * as v from "valibot";
import { expect, test } from "vitest";
import { leaveNote, MAX_NOTE_BYTES, readCaller, takeNote } from "../../../src/store/commands.ts";
import { storePath } from "../../../src/store/folder.ts";
import { readStarts, writeStart } from "../../../src/store/gateway-starts.ts";
import { callers, commands, crashLoopReport, handlerResult, leftBehindRecord } from "../../../src/store/kinds.ts";
import { keyedRecords } from "../../../src/store/records.ts";
import { needsWatchdog } from "../../../src/store/watchdog-record.ts";
import { isAlive, ownIdentity } from "../../../src/system/identity.ts";
import { temporaryFolder } from "../../support/folders.ts";

const schema = v.object({ pid: v.number(), start: v.string() });
const jobs = keyedRecords({ folder: "jobs", schema, maxRecords: 10, isInUse: isAlive });
const ENDED = { pid: process.pid, start: "of an earlier process" };
const backdate = (state, name, seconds) => fs.utimesSync(storePath(state, `${name}.json`), seconds, seconds);

test("any text is a key, and its record stays in its own folder, for its owner only", () => {
  const state = temporaryFolder();
  const keys = fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("../a", "..", "agent:main:x", "a".repeat(999)));
  fc.assert(
    fc.property(keys, (key) => {
      jobs.write(state, key, { pid: 1, start: key });
      const [name] = fs.readdirSync(storePath(state, "jobs"));
      expect(fs.statSync(storePath(state, "jobs", name)).mode & 0o777).toBe(0o600);
      expect(jobs.keys(state).map((listed) => jobs.read(state, listed).start)).toEqual([key]);
      expect([jobs.take(state, key), jobs.take(state, key)]).toEqual([{ pid: 1, start: key }, undefined]);
    }),
    { numRuns: 50, seed: 1 },
  );
});

test("past the limit the oldest records go, but not one whose process is alive, nor the one just written", () => {
  const state = temporaryFolder();
  for (let n = 0; n < 10; n++) {
    jobs.write(state, `j${n}`, n === 0 ? ownIdentity() : ENDED);
    // In the future, as after the clock was set back.
    backdate(state, `jobs/j${n}`, 4e9 + n);
  }
  jobs.write(state, "new", ENDED);
  expect(jobs.keys(state).sort().join()).toBe("j0,j3,j4,j5,j6,j7,j8,j9,new");
});

test("a command that is still running keeps its caller through hundreds of later commands", () => {
  const state = temporaryFolder();
  commands.write(state, "server", { pid: process.pid, startedAt: 1 });
  for (const id of ["server", "ended"]) {
    callers.write(state, id, { agent: "coder" });
    backdate(state, `callers/${id}`, 1);
  }
  for (let n = 0; n < 500; n++) callers.write(state, `c${n}`, {});
  expect(["server", "ended"].map((id) => readCaller(state, id).agent)).toEqual(["coder", undefined]);
});

test("so does a job that has outlived its command, until it ends", () => {
  const state = temporaryFolder();
  const processes = [
    { ...ownIdentity(), commandId: "detached" },
    { ...ENDED, commandId: "ended" },
  ];
  leftBehindRecord.write(state, { processes });
  for (const { commandId } of processes) {
    callers.write(state, commandId, { agent: "lab" });
    backdate(state, `callers/${commandId}`, 1);
  }
  for (let n = 0; n < 500; n++) callers.write(state, `c${n}`, {});
  expect(processes.map(({ commandId }) => readCaller(state, commandId).agent)).toEqual(["lab", undefined]);
});

test("a record over 1 MB is refused, and the earlier one stays", () => {
  const state = temporaryFolder();
  jobs.write(state, "a", ENDED);
  expect(() => jobs.write(state, "a", { pid: 1, start: "x".repeat(2 ** 20) })).toThrow("over 1 MB");
  expect(jobs.read(state, "a")).toEqual(ENDED);
});

test("a note is taken once, and its size is bounded", () => {
  const state = temporaryFolder();
  leaveNote(state, "a", "é".repeat(5000));
  expect([takeNote(state, "a"), takeNote(state, "a")]).toEqual(["é".repeat(MAX_NOTE_BYTES / 2), undefined]);
});

const NAMES = ["watchdog.json", "crash-loop.json", "handler.json", "runs/1-7.running.json"];

test.each([
  ["torn", "", '{"version":1,"pi'],
  ["a folder", "/inside", ""],
  ["of a later format", "", '{"version":2,"pid":7,"start":"s","startedAt":1,"mode":"on","at":1}'],
  ["of a dead process, without its start", "", '{"version":1,"pid":4194000,"startedAt":1,"runtime":"1"}'],
  ["of another gateway than its name says", "", '{"version":1,"pid":8,"start":"s","startedAt":1,"mode":"on"}'],
])("a record that is %s reads as missing, and hides no other", (_, below, text) => {
  const state = temporaryFolder(Object.fromEntries(NAMES.map((name) => [`llm-stream-guard/${name}${below}`, text])));
  writeStart(state, { ...ownIdentity(), startedAt: 2, stage: "running", mode: "on" });
  expect(readStarts(state)).toMatchObject([{ pid: process.pid }]);
  expect(needsWatchdog(state)).toBe(true);
  expect([crashLoopReport.read(state), handlerResult.read(state)]).toEqual([undefined, undefined]);
});
