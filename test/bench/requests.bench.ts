// What the request tier adds to a model's request: parsing, capping with the real store, and writing it out again.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { keepText, privateOutput } from "../../src/store/output.ts";
import { capperWith, FORMS } from "../support/tool-requests.ts";
import { compare, cpuMs, printRatio } from "./measure.ts";

const state = fs.mkdtempSync(path.join(os.tmpdir(), "guard-bench-"));
const store = privateOutput(state);
const form = FORMS["openai-completions"];
const onDisk = { keep: (tool, whole) => keepText(store, tool, whole), isKept: fs.existsSync };

const rows = (n, count) =>
  Array.from({ length: count }, (_, i) => ({ id: `${n}-${i}`, state: "done", note: `step ${i} took ${i % 97} ms` }));
const lines = (n, count) =>
  rows(n, count)
    .map((row) => `${Object.values(row).join(" | ")} | "worker" idle\n`)
    .join("");
const small = (n) => ({ name: "exec", args: { command: `make ${n}` }, text: lines(n, 40) });
const flood = (n) =>
  [
    { name: "read", args: { path: `${n}.log` }, text: lines(n, 900) },
    { name: "browser", text: lines(n, 900) },
    { name: "mcp__db__query", text: JSON.stringify(rows(n, 600), null, 2) },
  ][n % 3];

function request(result, bytes) {
  const batches = [];
  for (let size = 0; size < bytes; size += JSON.stringify(batches.at(-1)).length)
    batches.push([result(batches.length)]);
  return JSON.stringify(form.build(batches, [{ name: "exec", parameters: { type: "object", properties: {} } }]));
}

/** Runs it often enough for the CPU clock, which ticks in milliseconds. */
const REPEATS = 10;
const repeated = (job) => () => {
  for (let count = 0; count < REPEATS; count++) job();
};
const clock = async (job) => (await cpuMs(job)) / REPEATS;
const plain = (text) => repeated(() => JSON.stringify(JSON.parse(text)));

function capping(text, capper) {
  return repeated(() => {
    const body = JSON.parse(text);
    if (!capper().cap(form.traffic, body)) throw new Error("the request was not changed");
    JSON.stringify(body);
  });
}

function running(text) {
  const capper = capperWith({}, onDisk);
  return capping(text, () => capper);
}

for (const [name, result] of Object.entries({ "small results": small, floods: flood })) {
  const [one, ten] = [1e6, 1e7].map((bytes) => request(result, bytes));
  const restarted = (text) => capping(text, () => capperWith({}, onDisk));
  for (const [when, subjectOf] of [
    ["in a running gateway", running],
    ["first request after a restart", restarted],
  ]) {
    const title = `1 MB of ${name}, ${when}`;
    printRatio(
      `${title}, against parse and stringify`,
      await compare({ baseline: plain(one), subject: subjectOf(one), clock }),
      { target: 2.5 },
    );
    printRatio(
      "  ten times the size",
      await compare({ baseline: subjectOf(one), subject: subjectOf(ten), clock, rounds: 3 }),
    );
  }
  printRatio(
    "  parse and stringify alone, ten times the size",
    await compare({ baseline: plain(one), subject: plain(ten), clock, rounds: 3 }),
  );
}
fs.rmSync(state, { recursive: true });
