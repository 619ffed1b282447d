import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { storePath } from "../../../src/store/folder.ts";
import { formatMark, newMark, parseMark, stateIdOf } from "../../../src/store/mark.ts";
import { leaveNote, MAX_NOTE_BYTES, takeNote } from "../../../src/store/notes.ts";
import { temporaryFolder } from "../../support/folders.ts";

test("a state folder has one id, however it is spelled and whether or not it exists yet", () => {
  const home = temporaryFolder();
  fs.symlinkSync(home, path.join(home, "link"));
  const id = stateIdOf(path.join(home, "link", "state"));
  fs.mkdirSync(path.join(home, "state"));
  expect(stateIdOf(`${home}/state/`)).toBe(id);
  expect(stateIdOf(home)).not.toBe(id);
});

test("a mark reads back, and nothing else reads as one", () => {
  const mark = newMark(stateIdOf("/"));
  expect(parseMark(formatMark(mark))).toEqual(mark);
  for (const value of [undefined, "", mark.stateId, `${mark.stateId}:../a`, `${formatMark(mark)}:b`]) {
    expect(parseMark(value)).toBeUndefined();
  }
});

test("a kill note is taken once, and its size and number are bounded", () => {
  const state = temporaryFolder();
  leaveNote(state, "a", "é".repeat(5000));
  expect(takeNote(state, "a")).toBe("é".repeat(MAX_NOTE_BYTES / 2));
  expect(takeNote(state, "a")).toBeUndefined();
  expect(() => leaveNote(state, "../a", "")).toThrow("not a command's id");
  for (let index = 0; index < 210; index++) leaveNote(state, `c${index}`, "why");
  expect(fs.readdirSync(storePath(state, "kill-notes"))).toHaveLength(200);
});
