// The default limits, through the library's entry.

import { expect, test } from "vitest";
import { capToolResult } from "../../../../src/index.ts";
import { harnessOutputBytes } from "../../../../src/settings/cap-limits.ts";
import { parseSettings } from "../../../../src/settings/parse.ts";
import { seq } from "../../../support/commands.ts";
import { capperWith } from "../../../support/tool-requests.ts";

const fill = (bytes, line) => {
  let text = "";
  for (let i = 0; text.length < bytes; i++) text += `${line(i)}\n`;
  return text.slice(0, bytes);
};
const log = (bytes) => fill(bytes, (i) => `2026-01-05 08:00:${i} GET /items/${i} 200 served`);
const WORDS = "the of a guard stream model reads writes long short each when".split(" ");
const prose = (bytes) =>
  fill(bytes, (i) => [1, 12, 144, 5, 7, 3].map((step) => WORDS[Math.floor(i / step) % 12]).join(" "));
const table = (bytes) => fill(bytes, (i) => `${i},2026-01-05 08:00:00,Customer ${i},${i * 3}.50`);
const snapshot = (bytes) => fill(bytes, (i) => `- button "Refund order ${i}" [ref=e${i}]`);
const sizeOf = (tool, args, text, options) => capToolResult({ tool, args, text }, options).text.length;

test.each([
  ["exec", { command: "make" }, log(16_384)],
  ["exec", { command: "seq 3000" }, seq(1, 3000)],
  ["exec", { command: "cd src && cat -n a.ts b.py 2>&1 | sed -n '/x/,/y/p'" }, prose(32_000)],
  ["exec", { command: "git -C x --no-pager diff main...HEAD | head -1000" }, prose(32_000)],
  ["exec", { command: 'export PATH="$A:$PATH"; unset A; cat skills/a/SKILL.md' }, prose(60_000)],
  ...[
    "cat locales/en.json",
    "cd data && cat -n 'order list.csv' 2>/dev/null || echo missing",
    "cat order\\ list.csv",
    "jq . en.json",
    "cat en.json | python3 -m json.tool",
    "wc -l a.csv; head -n 300 a.csv; tail -n +301 a.csv",
  ].map((command) => ["exec", { command }, table(32_768)]),
  ["exec", { command: "cat LICENSE" }, prose(32_768)],
  ["exec", { command: "cat catalog.txt" }, prose(32_768)],
  ["read", { path: "orders.csv" }, table(32_768)],
  ["browser", { action: "snapshot" }, snapshot(80_000)],
  ["browser", { action: "snapshot", snapshotFormat: "aria" }, prose(60_000)],
  ["browser", { action: "text" }, prose(40_000)],
  ["browser", { action: "navigate" }, snapshot(20_000)],
  ["tool_call", { id: "browser", args: { action: "snapshot" } }, snapshot(20_000)],
  ["exec", { code: 'return await browser({ action: "snapshot" })' }, snapshot(40_000)],
  ["mcp__db__query", {}, log(16_384)],
  ["read", { path: "a.go" }, log(51_000)],
  ["read", { path: "Makefile" }, prose(51_000)],
  ["read", { path: "notes.txt" }, prose(51_000)],
  ["read", { path: "notes.md" }, fill(51_000, () => "A paragraph on one line. ".repeat(60))],
  ["read", { path: "a.log" }, log(14_000)],
  ["read", { path: "a.log", limit: 900 }, log(51_000)],
  ["process", { action: "log", limit: 900 }, log(30_000)],
  ["web_fetch", { url: "u" }, prose(18_000)],
  ["web_fetch", { url: "u", maxChars: 50_000 }, prose(50_000)],
  ["sessions_history", {}, JSON.stringify({ messages: Array(30).fill("hi") })],
  ["sessions_history", { limit: 40 }, JSON.stringify({ messages: Array(40).fill(prose(900)) })],
])("%s %j passes whole", (tool, args, text) => {
  expect(capToolResult({ tool, args, text })).toEqual({ text, isCut: false, bytes: text.length, keptOutBytes: 0 });
});

test.each([
  ["exec", { command: "make" }, log(16_500), 8],
  ["exec", { command: "cat a.ts; make" }, log(20_000), 8],
  ["exec", { command: "cat build.log" }, log(20_000), 8],
  ["exec", { command: "cat logs/today.txt" }, table(20_000), 8],
  ["exec", { command: "cat output.txt" }, log(20_000), 8],
  ["exec", { command: "tail -n 500 events.jsonl" }, log(20_000), 8],
  ["exec", { command: "cat a.csv" }, table(32_769), 8],
  ["exec", { command: "cat a.csv b.csv" }, table(20_000), 8],
  ["exec", { command: "cat *.csv" }, table(20_000), 8],
  ["read", { path: "a.csv" }, `${table(30_000)}\n\n[Showing lines 1-600 of 9000. Use offset=601 to continue.]`, 12],
  ["browser", { action: "console" }, log(20_000), 12],
  ["browser", { action: "snapshot" }, snapshot(500_000), 12],
  ["exec", { command: "git diff" }, log(40_000), 12],
  ["mcp__db__query", { limit: 5000 }, log(17_000), 12],
  ["read", { path: "/a/app.log.1" }, log(51_000), 12],
  ["read", { path: "package-lock.json" }, log(51_000), 12],
  ["read", { path: "output.txt" }, log(51_000), 12],
  ["read", { path: "bundle.js" }, "a(b);".repeat(9000), 12],
  ["read", { path: "a.go", excludeFromContext: true }, log(6000), 4],
  ["web_fetch", { url: "u" }, prose(21_000), 12],
])("%s %j is cut", (tool, args, text, kb) => {
  expect(sizeOf(tool, args, text) / 1024 - kb).toSatisfy((over) => over > -0.3 && over < 0.6);
});

test.each([
  [{ preset: "strict" }, "exec", {}, 8192],
  [{ preset: "strict" }, "read", { path: "a.go", limit: 900 }, 12_288],
  [{ preset: "strict" }, "web_fetch", { maxChars: 20_000 }, 5120],
  [{ exec: { bytes: 8192 } }, "exec", { command: "git diff" }, 8192],
  [{ preset: "strict" }, "exec", { command: "cat a.csv" }, 8192],
  [{ other: { bytes: 4000 } }, "browser", { action: "snapshot" }, 4000],
  [{ exec: { lines: 10 } }, "exec", {}, 500],
  [{ read: { bytes: 2000 } }, "read", { path: "a.go", limit: 900 }, 2000],
  [{ read: { lines: 10 } }, "read", { path: "a.go" }, 500],
  [{ webFetchBytes: 5120 }, "web_fetch", { maxChars: 20_000 }, 5120],
])("with %j, %s %j is held exactly", (options, tool, args, bytes) => {
  expect(Math.abs(sizeOf(tool, args, log(15_000), options) - bytes)).toBeLessThan(600);
});

test("parallel reads of source stay whole, and parallel floods share the batch's limit", () => {
  const read = { name: "read", args: { path: "a.ts" }, text: prose(40_000) };
  const results = capperWith().show([[read, read, ...Array(12).fill({ name: "exec", text: log(90_000) })]]);
  expect(results.slice(0, 2)).toEqual([read.text, read.text]);
  expect(results.slice(2).join("").length).toBeLessThanOrEqual(49_152);
});

test("files that are printed in parallel stay whole", () => {
  const files = ["en", "de", "fr"].map((name) => ({
    name: "exec",
    args: { command: `cat ${name}.csv` },
    text: table(27_000),
  }));
  expect(capperWith().show([files])).toEqual(files.map(({ text }) => text));
});

test.each([
  [{}, undefined],
  [{ preset: "strict" }, 8192],
  [{ exec: { bytes: 50_000 } }, 50_000],
])("with %j, Codex and Claude get a limit of %s", (caps, bytes) => {
  expect(harnessOutputBytes(parseSettings(JSON.stringify({ caps })).settings.caps)).toBe(bytes);
});

test("it stores nothing unless it is given a way to", () => {
  const result = { tool: "exec", text: log(90_000) };
  expect(capToolResult(result).text).toContain("nothing was kept");
  const stored = [];
  const capped = capToolResult(result, { store: (whole) => `/logs/${stored.push(whole)}` });
  expect(capped).toMatchObject({ text: expect.stringContaining("full at /logs/1]"), file: "/logs/1", isCut: true });
  expect([stored, capped.bytes - capped.keptOutBytes]).toEqual([[result.text], capped.text.length]);
});

test("bad input is named", () => {
  expect(() => capToolResult({ tool: "exec" })).toThrow("text as a string");
  expect(() => capToolResult({ tool: "exec", text: "" }, { exec: { bytes: 1 } })).toThrow("option exec.bytes");
});

test.each([
  ["as it is", "web_fetch", (json) => json],
  [
    "through tool_call",
    "tool_call",
    (text) => JSON.stringify({ tool: { name: "web_fetch" }, result: { content: [{ type: "text", text }] } }),
  ],
  ["torn by the gateway", "web_fetch", (json) => json.slice(0, -100)],
])("the copy of a fetched page, %s, has the page's lines", (_, tool, wrap) => {
  const page = `${prose(20_000)}\nRefunds take "45" days in C:\\new.\n${prose(20_000)}`;
  const stored = [];
  const text = wrap(JSON.stringify({ url: "u", text: page }, null, 2));
  capToolResult({ tool, args: { id: "web_fetch" }, text }, { store: (whole) => String(stored.push(whole)) });
  expect(stored[0].split("\n")).toContain('Refunds take "45" days in C:\\new.');
});
