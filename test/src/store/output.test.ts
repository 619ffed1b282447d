import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { keepText, openLog, privateOutput } from "../../../src/store/output.ts";
import { crowdsDisk, newLedger, sweepOutput } from "../../../src/store/output-quota.ts";
import { temporaryFolder } from "../../support/folders.ts";

const storeWith = (limits = {}) => ({ ...privateOutput(temporaryFolder()), ...limits });
const logsIn = ({ folder }) => fs.readdirSync(folder).filter((name) => name !== ".gitignore");
/** The store as the next process finds it. */
const afresh = (store) => ({ ...store, ledger: newLedger() });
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
  expect(logsIn(store)).toEqual([]);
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
  keepText(afresh(store), "t", "d");
  expect([expired, older].map(fs.existsSync)).toEqual([false, true]);
  keepText(afresh(store), "t", "e".repeat(100));
  expect([older, newer, path.join(store.folder, "notes.txt")].map(fs.existsSync)).toEqual([false, true, true]);
});

test("folders by tool share one quota", () => {
  const store = storeWith({ maxTotalBytes: 150, isByTool: true });
  const older = keepText(store, "read", "a".repeat(100)).file;
  const newer = keepText(store, "exec", "b".repeat(100)).file;
  expect(path.dirname(newer)).toBe(path.join(store.folder, "exec"));
  expect([older, newer].map(fs.existsSync)).toEqual([false, true]);
});

test.each([false, true])("logs are never staged, and their neighbours are (by tool: %s)", (isByTool) => {
  const tree = temporaryFolder({ "logs/mine.txt": "", "logs/t/mine.txt": "", "logs/t/.gitignore": "*.o" });
  const git = (...args) => execFileSync("git", args, { cwd: tree, encoding: "utf8", stdio: "pipe" });
  const store = storeWith({ folder: path.join(tree, "logs"), isByTool });
  for (const prefix of ["t", "u"]) keepText(store, prefix, "a");
  git("init");
  git("add", "-A");
  expect(git("ls-files")).toBe("logs/mine.txt\nlogs/t/.gitignore\nlogs/t/mine.txt\n");
});

function logOf(store, ...chunks) {
  const log = openLog(store, "exec");
  for (const chunk of chunks) log.write(Buffer.from(chunk));
  return log;
}

test("equal outputs are sealed under one name, which the end of one doesn't take from the other", () => {
  const [store, long] = [storeWith(), "a".repeat(99_999)];
  const logs = [logOf(store, long, "b"), logOf(store, "a", `${long.slice(1)}b`), logOf(store, long, "c")];
  const [first, second, other] = logs.map((log) => log.seal().file);
  logs[1].discard();
  expect([second, logsIn(store).length]).toEqual([first, 2]);
  expect([first, other].map((file) => fs.readFileSync(file, "utf8"))).toEqual([`${long}b`, `${long}c`]);
});

test("an open log is never evicted, and one that was removed is not named", () => {
  const store = storeWith({ maxTotalBytes: 500_000 });
  const open = logOf(store, "a".repeat(99_999));
  for (const letter of "bcdefg") keepText(store, "t", letter.repeat(99_999));
  expect(open.keep()).toEqual({ file: open.file });
  fs.rmSync(open.file);
  expect(open.seal()).toEqual({ shortfall: "the log was removed while the command ran" });
});

test("after the clock was set back, the logs from before go first", () => {
  const store = storeWith({ maxTotalBytes: 250 });
  const keep = (letter) => keepText(afresh(store), "t", letter.repeat(100)).file;
  const before = keep("a");
  age(before, -1);
  expect([before, keep("b"), keep("c")].map(fs.existsSync)).toEqual([false, true, true]);
});

test("a text that another gateway is writing at this moment is kept all the same", () => {
  const store = storeWith();
  const { openSync } = fs;
  let others;
  const opening = vi.spyOn(fs, "openSync").mockImplementation((...args) => {
    opening.mockRestore();
    others = keepText(afresh(store), "t", "same");
    return openSync(...args);
  });
  expect(keepText(store, "t", "same")).toEqual(others);
  expect(fs.readFileSync(others.file, "utf8")).toBe("same");
});

test("many new logs list the folder once", () => {
  const store = storeWith();
  const [listing, clock] = [vi.spyOn(fs, "readdirSync"), vi.spyOn(performance, "now").mockReturnValue(1)];
  for (let n = 0; n < 50; n++) keepText(store, "t", String(n));
  expect(listing).toHaveBeenCalledTimes(1);
  for (const spy of [listing, clock]) spy.mockRestore();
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
  const store = storeWith({ maxTotalBytes: 1_000_000 });
  for (const letter of "abcdefg") keepText(store, "old", letter.repeat(100_000));
  const logs = [1, 2, 3].map(() => openLog(store, "exec"));
  for (const log of [...logs, ...logs]) log.write(Buffer.alloc(100_000));
  for (const log of logs) log.close();
  const sizes = logsIn(store).map((name) => fs.statSync(path.join(store.folder, name)).size);
  expect(sizes.reduce((sum, size) => sum + size)).toBe(1_000_000);
});

/** A store on a disk of 10 MB, which also holds `disk.others` bytes of other files. */
function onSmallDisk() {
  const [store, disk] = [storeWith({ folder: temporaryFolder() }), { others: 1e6 }];
  const used = () => logsIn(store).reduce((sum, name) => sum + fs.statSync(path.join(store.folder, name)).size, 0);
  const statfs = vi.spyOn(fs, "statfsSync");
  statfs.mockImplementation(() => ({ bsize: 1, blocks: 1e7, bavail: 1e7 - disk.others - used() }));
  onTestFinished(() => statfs.mockRestore());
  return { store, disk, used };
}

test("on a small disk logs take a quarter of the spare space, and give way as other files grow", () => {
  const { store, disk, used } = onSmallDisk();
  const files = [..."abcdefgh"].map((letter) => keepText(store, "t", letter.repeat(500_000)).file);
  expect([used(), crowdsDisk(store)]).toEqual([2e6, false]);
  disk.others = 7e6;
  expect(crowdsDisk(store)).toBe(true);
  sweepOutput(store);
  expect(files.filter(fs.existsSync)).toEqual(files.slice(-1));
  expect(keepText(store, "t", "i".repeat(600_000))).toEqual({ shortfall: "the disk is short of space" });
  expect(used()).toBe(500_000);
});

test("a log that outgrows a small disk keeps its start, and says so", () => {
  const { store, used } = onSmallDisk();
  const kept = logOf(store, ...Array(90).fill("a".repeat(100_000))).seal();
  expect([kept.shortfall, fs.statSync(kept.file).size, used()]).toEqual(["the disk is short of space", 2e6, 2e6]);
});
