import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { formatMark, newMark, parseMark, stateIdOf } from "../../../src/store/mark.ts";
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
