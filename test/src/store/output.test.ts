import fs from "node:fs";
import path from "node:path";
import { expect, test, vi } from "vitest";
import { keepText, openLog, privateOutput } from "../../../src/store/output.ts";
import { temporaryFolder } from "../../support/folders.ts";

const storeWith = (limits = {}) => ({ ...privateOutput(temporaryFolder()), ...limits });
const age = (file, days) => fs.utimesSync(file, new Date(), new Date(Date.now() - days * 86_400_000));

test("a log holds every byte, for its owner only", () => {
  const store = storeWith();
  const log = openLog(store, "exec");
  const reused = Buffer.alloc(40_000);
  for (const letter of "abc") log.write(reused.fill(letter));
  expect(log.keep()).toEqual({ file: log.file });
  log.write(Buffer.from("end"));
  log.close();
  expect(fs.readFileSync(log.file, "utf8")).toBe(`${[..."abc"].map((letter) => letter.repeat(40_000)).join("")}end`);
  expect([log.file, store.folder].map((file) => fs.statSync(file).mode & 0o777)).toEqual([0o600, 0o700]);
});

test("a short log that nobody asked for never touches the disk, and a discarded one leaves it", () => {
  const store = storeWith();
  const short = openLog(store, "exec");
  short.write(Buffer.from("hello"));
  short.close();
  expect(fs.existsSync(store.folder)).toBe(false);
  const long = openLog(store, "exec");
  long.write(Buffer.alloc(100_000));
  long.discard();
  expect(fs.readdirSync(store.folder)).toEqual([]);
});

test("a file stops at its ceiling, and says so each time", () => {
  const store = storeWith({ maxFileBytes: 10 });
  const kept = keepText(store, "read", "0123456789abc");
  expect(kept.shortfall).toBe("a log's ceiling of 10 bytes was hit");
  expect(fs.readFileSync(kept.file, "utf8")).toBe("0123456789");
  expect(keepText(store, "read", "0123456789abc")).toEqual(kept);
});

test("a text is named by its content, and comes back if it was removed or torn", () => {
  const store = storeWith();
  const { file } = keepText(store, "cut-text", "some text");
  expect(path.basename(file)).toMatch(/^cut-text-[0-9a-f]{16}\.txt$/);
  fs.truncateSync(file, 2);
  expect(keepText(store, "cut-text", "some text")).toEqual({ file });
  expect(fs.readFileSync(file, "utf8")).toBe("some text");
  expect(path.dirname(keepText(store, "../../up", "x").file)).toBe(store.folder);
});

test("old files and then the oldest make room, and other people's files stay", () => {
  const store = storeWith({ maxTotalBytes: 250, folder: temporaryFolder({ "notes.txt": "x".repeat(999) }) });
  const [expired, older, newer] = ["a", "b".repeat(100), "c".repeat(100)].map(
    (text) => keepText(store, "t", text).file,
  );
  age(expired, 8);
  age(older, 2);
  age(path.join(store.folder, "notes.txt"), 99);
  keepText(store, "t", "d");
  expect([expired, older].map(fs.existsSync)).toEqual([false, true]);
  keepText(store, "t", "e".repeat(100));
  expect([older, newer, path.join(store.folder, "notes.txt")].map(fs.existsSync)).toEqual([false, true, true]);
});

test("folders by tool share one quota", () => {
  const store = storeWith({ maxTotalBytes: 150, isByTool: true });
  const older = keepText(store, "read", "a".repeat(100)).file;
  const newer = keepText(store, "exec", "b".repeat(100)).file;
  expect(path.dirname(newer)).toBe(path.join(store.folder, "exec"));
  expect([older, newer].map(fs.existsSync)).toEqual([false, true]);
});

test("a moved store keeps itself out of git", () => {
  const store = storeWith({ folder: path.join(temporaryFolder(), "artifacts") });
  keepText(store, "t", "a");
  expect(fs.readFileSync(path.join(store.folder, ".gitignore"), "utf8")).toBe("*\n");
});

test("a store that can't be made keeps nothing, and says why", () => {
  const store = storeWith({ folder: path.join(temporaryFolder({ file: "" }), "file", "output") });
  expect(keepText(store, "t", "a")).toEqual({ shortfall: "the log can't be written (ENOTDIR)" });
});

test.runIf(fs.existsSync("/dev/full"))("a disk that fills gets its space back", () => {
  const log = openLog(storeWith(), "exec");
  const { openSync, closeSync } = fs;
  const opening = vi.spyOn(fs, "openSync").mockImplementation((...args) => {
    closeSync(openSync(...args));
    return openSync("/dev/full", "w");
  });
  log.write(Buffer.alloc(100_000));
  opening.mockRestore();
  log.write(Buffer.alloc(100_000));
  expect(log.keep()).toEqual({ shortfall: "the disk is full" });
  expect(fs.existsSync(log.file)).toBe(false);
});

test("logs that grow side by side don't count on the same room", () => {
  const store = storeWith({ maxTotalBytes: 1_000_000, reserved: new Map() });
  for (const letter of "abcdefg") keepText(store, "old", letter.repeat(100_000));
  const logs = [1, 2, 3].map(() => openLog(store, "exec"));
  for (const log of [...logs, ...logs]) log.write(Buffer.alloc(100_000));
  for (const log of logs) log.close();
  const sizes = fs.readdirSync(store.folder).map((name) => fs.statSync(path.join(store.folder, name)).size);
  expect(sizes.reduce((sum, size) => sum + size)).toBe(1_000_000);
  expect(store.reserved.size).toBe(0);
});
