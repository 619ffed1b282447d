// How soon the tab is served, and the longest that it holds up the event loop, when the audit log is very long.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { readAudit } from "../../src/events/read-audit.ts";
import { renderTab } from "../../src/page/page.ts";
import { auditLine, job, subjectAt, writeAudit, writeMorningAfter } from "../support/page.ts";
import { compare, median, printAmount, printRatio } from "./measure.ts";

const EVENTS = 100_000;
const root = fs.mkdtempSync(path.join(os.tmpdir(), "guard-bench-"));

/** All are of the last hour and of 500 jobs, so that none is outside the period and every row is filled. */
async function subjectWith(events) {
  const state = fs.mkdtempSync(path.join(root, "state-"));
  await writeMorningAfter(state);
  const log = path.join(state, "output.log");
  fs.writeFileSync(log, "compiled module 12345 in 20 ms\n".repeat(3000));
  const cap = { event: "cap", outcome: "cut", tier: "process", tool: "exec", bytes: 90_000, keptOutBytes: 82_000, log };
  const lineAt = (_, i) =>
    auditLine(
      { ...cap, id: i.toString(16), agent: "main", ...job(`j${i % 500}`, `job ${i % 500}`) },
      (events - i) * 30,
    );
  writeAudit(state, Array.from({ length: events }, lineAt));
  return subjectAt(state);
}

async function longestStallMs(work) {
  let [last, longest] = [performance.now(), 0];
  let next = setImmediate(function turn() {
    longest = Math.max(longest, performance.now() - last);
    last = performance.now();
    next = setImmediate(turn);
  });
  await work();
  clearImmediate(next);
  return Math.max(longest, performance.now() - last);
}

const [short, long] = [await subjectWith(1000), await subjectWith(EVENTS)];
const all = () => renderTab(long, { days: 7 });
const ofQuietAgent = () => renderTab(long, { days: 7, agent: "coder" });
const parseLog = () => readAudit(long.state, () => {});

printRatio("100,000 events, against one parse of that log", await compare({ baseline: parseLog, subject: all }), {
  target: 1,
});
printRatio(
  "the same, for an agent whose events are the oldest",
  await compare({ baseline: parseLog, subject: ofQuietAgent }),
  { target: 1 },
);
printRatio(
  "100,000 events, against 1,000",
  await compare({ baseline: () => renderTab(short, { days: 7 }), subject: all }),
);
const stalls = [];
for (let round = 0; round < 9; round++) stalls.push(await longestStallMs(all));
printAmount("longest stall of the event loop", median(stalls), { unit: "ms", target: 20 });
printAmount("size of the page", Buffer.byteLength(await all()) / 1024, { unit: "KB" });
fs.rmSync(root, { recursive: true });
