import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { numberedLines, toolbox } from "../../../support/tools.ts";

const FLOOD = ["safe_exec", "sh", "-c", "seq 100000; echo 'error: the one that matters' >&2; seq 100000; exit 3"];
const WHOLE = `${numberedLines(100_000)}error: the one that matters\n${numberedLines(100_000)}`;
const keptFile = (stdout) => stdout.match(/\n\[TOTAL: \d+ bytes, file kept for inspection: (.+)\]\n$/)[1];

test("a flood keeps its ends, its error and its exit code, and the whole is in the store", async () => {
  const box = toolbox();
  const { stdout, status } = await box.run(FLOOD);
  expect(status).toBe(3);
  expect(stdout).toMatch(/^1\n2\n.*\[line 100001\] error: the one that matters\n.*\n100000\n\[TOTAL: 1177818 bytes/s);
  const file = keptFile(stdout);
  expect(path.dirname(file)).toBe(path.join(box.state, "llm-stream-guard", "output"));
  expect(fs.readFileSync(file, "utf8") === WHOLE).toBe(true);
  expect(fs.statSync(file).mode & 0o077).toBe(0);
});

test.each([
  ["is missing", (state) => fs.rmdirSync(state)],
  ["can't be written", (state) => fs.writeFileSync(path.join(state, "llm-stream-guard"), "")],
])("when the state folder %s, the log goes to the temporary folder", async (_, spoil) => {
  const box = toolbox();
  spoil(box.state);
  const file = keptFile((await box.run(FLOOD)).stdout);
  expect(file.startsWith(box.tmp)).toBe(true);
  expect(fs.readFileSync(file, "utf8") === WHOLE).toBe(true);
});

test("a temporary folder that others can enter is not used", async () => {
  const box = toolbox();
  fs.rmdirSync(box.state);
  const folder = path.join(box.tmp, `llm-stream-guard-${process.getuid()}`);
  fs.mkdirSync(folder);
  fs.chmodSync(folder, 0o777);
  const { stdout, status } = await box.run(FLOOD);
  expect(stdout).toMatch(/\n100000\n\[TOTAL: 1177818 bytes, nothing was kept: .+\]\n$/);
  expect([status, fs.readdirSync(folder), fs.existsSync(box.state)]).toEqual([3, [], false]);
});

test("a log that can't grow doesn't fail the command, and no file is promised", async () => {
  const { stdout, status } = await toolbox().bash("ulimit -f 100; safe_exec seq 200000");
  expect(stdout).toMatch(/\n200000\n\[TOTAL: 1288895 bytes, nothing was kept: .+\]\n$/);
  expect(status).toBe(0);
});

test("a log that the command removes is not promised", async () => {
  const { stdout } = await toolbox().bash("safe_exec sh -c 'seq 500000; rm -r ~/.openclaw'");
  expect(stdout).toMatch(/nothing was kept: the log was removed while the command ran\]\n$/);
});

test("logs follow the settings' folder, ceiling and quota", async () => {
  const box = toolbox();
  const logs = { folder: "artifacts", maxFileBytes: 100_000, maxTotalBytes: 250_000 };
  fs.writeFileSync(path.join(box.state, "llm-stream-guard.json"), JSON.stringify({ caps: { logs } }));
  for (let run = 0; run < 3; run++) await box.run(FLOOD);
  const { stdout } = await box.run(FLOOD);
  expect(stdout).toContain("only its start: a log's ceiling of 100000 bytes was hit");
  expect(fs.readFileSync(keptFile(stdout), "utf8") === WHOLE.slice(0, 100_000)).toBe(true);
  expect(fs.readdirSync(path.join(box.state, "workspace", "artifacts", "safe_exec"))).toHaveLength(2);
});

test("a copy of the one file works by itself", async () => {
  const box = toolbox();
  fs.copyFileSync(path.join(box.bin, "safe_exec"), path.join(box.cwd, "copy"));
  expect(keptFile((await box.run(["./copy", "seq", "9000"])).stdout).startsWith(box.state)).toBe(true);
});
