import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { newInstall } from "../support/install.ts";

const line = (daysAgo, event) =>
  `${JSON.stringify({ version: 1, time: new Date(Date.now() - daysAgo * 86_400_000), pid: 1, ...event })}\n`;
const loop = (model, more) => ({ event: "loop", outcome: "retried", attempt: 1, model, ...more });
const cap = (tool, keptOutBytes, outcome = "cut") => ({ event: "cap", outcome, tool, keptOutBytes });
const runaway = (outcome, more) => ({ event: "runaway", rule: "poison-pill", program: "node", outcome, ...more });

const LOGS = {
  "llm-stream-guard/audit.1.jsonl":
    line(20, loop("old")) + line(3, loop("a")) + line(3, { event: "recovered", model: "a" }),
  "llm-stream-guard/audit.jsonl": [
    line(1, loop("a")),
    line(1, loop("a", { attempt: 2, outcome: "ended" })),
    '{"version":1,"time":"20\n',
    line(1, cap("exec", 1024 ** 2)),
    line(0, cap("exec", 1024 ** 2)),
    line(0, runaway("killed", { incident: "/w/incident.md" })),
    line(0, runaway("reported")),
    line(0, { event: "redline", resource: "disk" }),
    line(0, loop("b\u001b[2J", { outcome: "observed" })),
    line(0, cap("read", 2048, "observed")),
    line(0, runaway("observed")),
  ].join(""),
};

test("it counts across rotated logs and past a torn line, and keeps the observed apart", async () => {
  const { stdout } = await newInstall({ stateFiles: LOGS }).guard(["report", "--json"]);
  const { done, observed, ...rest } = JSON.parse(stdout);
  expect(done.loops).toEqual({ a: { cut: 2, recovered: 1 } });
  expect([done.output, done.kills]).toEqual([{ exec: { keptOutBytes: 2 * 1024 ** 2 } }, { "poison-pill": 1 }]);
  expect([observed.output, observed.kills]).toEqual([{ read: { keptOutBytes: 2048 } }, { "poison-pill": 1 }]);
  expect(rest).toMatchObject({ spared: { "poison-pill": 1 }, redlines: { disk: 1 }, unreadableLines: 1 });
});

test("the page has bars, labels its estimate, and shows a model's name as text", async () => {
  const { stdout } = await newInstall({ stateFiles: LOGS }).guard(["report"]);
  expect(stdout).toMatch(/ a +2 +1\n.*exec +2.0 MB\n +Estimate: 524,288 tokens.*▇ 1.0 MB/s);
  expect(stdout).toMatch(/would have happened.*would kill: poison-pill.*Latest incidents.*\/w\/incident.md/s);
  expect(stdout).not.toContain("\u001b");
});

test.each([
  ["30d", ["old", "a"]],
  ["3 Weeks", ["old", "a"]],
  ["2020-01-01", ["old", "a"]],
  ["12h", []],
  [new Date(Date.now() - 2 * 86_400_000).toISOString(), ["a"]],
  ["2020-01-01 08:30+02:00", ["old", "a"]],
])("--since %s reaches %j", async (since, models) => {
  const { stdout } = await newInstall({ stateFiles: LOGS }).guard(["report", "--json", "--since", since]);
  expect(Object.keys(JSON.parse(stdout).done.loops)).toEqual(models);
});

test.each(["7", "1M", "2026-02-30", "2026-02-30T08:00:00Z", "2026-01-31T25:00", "soon"])(
  "--since %s is wrong usage",
  async (since) => {
    expect(await newInstall().guard(["report", "--since", since])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("such as 30m"),
    });
  },
);

test("what the gateway would have dropped anyway is no saving", async () => {
  const log = line(0, { ...cap("exec", 1_992_000), tier: "process", bytes: 2_000_000 });
  const install = newInstall({ stateFiles: { "llm-stream-guard/audit.jsonl": log } });
  expect(JSON.parse((await install.guard(["report", "--json"])).stdout).done.output.exec.keptOutBytes).toBe(56_000);
});

test("with no log it says so", async () => {
  expect((await newInstall().guard(["report"])).stdout).toContain("Nothing is recorded");
});

test("--html writes the page for its owner alone, opening on the period that was asked for", async () => {
  const install = newInstall({ stateFiles: LOGS });
  const file = path.join(install.root, "page.html");
  const viewsAfter = async (...flags) => {
    expect((await install.guard(["report", "--html", file, ...flags])).stdout).toContain(`Wrote ${file}`);
    return fs.readFileSync(file, "utf8").match(/(?<=id="days-)\d+/g);
  };
  expect(await viewsAfter()).toEqual(["1", "30", "7"]);
  expect(await viewsAfter("--since", "2w")).toEqual(["1", "7", "30", expect.stringMatching(/^1[456]$/)]);
  expect(fs.readFileSync(file, "utf8")).toMatch(/No gateway is running.*llm-stream-guard status.*Killed node/s);
  expect(fs.statSync(file).mode & 0o777).toBe(0o600);

  const refused = await install.guard(["report", "--html", path.join(file, "below")]);
  expect([refused.exitCode, refused.stderr]).toEqual([1, expect.stringContaining("Could not write the page")]);
  expect((await install.guard(["report", "--html", file, "--json"])).exitCode).toBe(2);
});
