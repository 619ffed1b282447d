import fs from "node:fs";
import { expect, test } from "vitest";
import { appendAudit, auditFile, auditFiles, entryFor } from "../../../src/events/audit.ts";
import { temporaryFolder } from "../../support/folders.ts";

const record = (state, model) => appendAudit(state, entryFor({ event: "recovered", model }));
const linesOf = (file) => fs.readFileSync(file, "utf8").split("\n");

test("the log is its owner's alone, and a torn line doesn't take the next entry with it", () => {
  const state = temporaryFolder();
  record(state, "a");
  fs.appendFileSync(auditFile(state), '{"version":1,"ti');
  record(state, "b");
  expect(JSON.parse(linesOf(auditFile(state))[2])).toMatchObject({ version: 1, pid: process.pid, model: "b" });
  expect(fs.statSync(auditFile(state)).mode & 0o777).toBe(0o600);
});

test("a full log is rotated, and four files are kept", () => {
  const state = temporaryFolder();
  for (const model of "abcdef") {
    record(state, model);
    fs.truncateSync(auditFile(state), 5 * 1024 * 1024);
  }
  expect(auditFiles(state).map((file) => JSON.parse(linesOf(file)[0]).model)).toEqual([..."cdef"]);
  expect(fs.readdirSync(`${state}/llm-stream-guard`)).toHaveLength(4);
});
