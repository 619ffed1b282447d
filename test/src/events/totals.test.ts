import fs from "node:fs";
import { execa } from "execa";
import fc from "fast-check";
import { expect, test } from "vitest";
import { auditFile, auditFiles } from "../../../src/events/audit.ts";
import { countEntry, formatMetrics } from "../../../src/events/metrics.ts";
import { createAuditTotals } from "../../../src/events/totals.ts";
import { makeStoreFolder } from "../../../src/store/folder.ts";
import { temporaryFolder } from "../../support/folders.ts";

let serial = 0;
const lineOf = (event) => `${JSON.stringify({ version: 1, id: String(serial++), ...event })}\n`;
const faults = (amount) => Array.from({ length: amount }, () => lineOf({ event: "fault" })).join("");

function newState() {
  const state = temporaryFolder();
  makeStoreFolder(state);
  return state;
}

function rotate(state) {
  const files = auditFiles(state);
  for (const [i, file] of files.entries()) if (i > 0 && fs.existsSync(file)) fs.renameSync(file, files[i - 1]);
}

test("each entry counts once, through rotations, restarts and scrapes that overlap", async () => {
  const step = fc.record({ added: fc.nat(3000), rotates: fc.boolean(), restarts: fc.boolean() });
  const property = fc.asyncProperty(fc.array(step, { maxLength: 12 }), async (steps) => {
    const state = newState();
    let totals = createAuditTotals(state);
    let written = 0;
    for (const { added, rotates, restarts } of steps) {
      fs.appendFileSync(auditFile(state), faults(added));
      written += added;
      if (rotates) rotate(state);
      if (restarts) totals = createAuditTotals(state);
      for (const each of await Promise.all([totals.update(), totals.update()]))
        expect(each.faults_total ?? 0).toBe(written);
      totals.save();
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 20 });
});

test("a half-written line counts once it is whole, and junk never does", async () => {
  const state = newState();
  const totals = createAuditTotals(state);
  const last = faults(1);
  fs.writeFileSync(auditFile(state), `\uFEFF${faults(1)}\r\n${"x".repeat(200_000)}\nnull\n${last.slice(0, 9)}`);
  expect(await totals.update()).toEqual({ faults_total: 1 });
  fs.appendFileSync(auditFile(state), last.slice(9));
  expect(await totals.update()).toEqual({ faults_total: 2 });
});

const ENTRIES = [
  { event: "loop", outcome: "retried", model: "m" },
  { event: "stuck", outcome: "ended" },
  { event: "cap", outcome: "cut", tier: "process", keptOutBytes: 700 },
  { event: "cap", outcome: "cut", tier: "request", keptOutBytes: "many" },
  { event: "runaway", outcome: "killed", rule: "disk-full" },
  { event: "loop", outcome: 'x"} 1\nforged 1' },
  { event: "loop", outcome: "another" },
  { event: "of a later release" },
];

function metricsOf(entries) {
  const totals = {};
  for (const entry of entries) countEntry(totals, entry);
  return formatMetrics(totals, [{ name: "info", help: "Some.", samples: [[{ version: 'a"\\\n' }, 1]] }]);
}

test("every layer has a counter, and no entry can add a label of its own", () => {
  expect(metricsOf(ENTRIES).match(/(?<=^llm_stream_guard_)\w+_total.* [1-9]\d*$/gm)).toEqual([
    'loops_total{outcome="retried"} 1',
    'loops_total{outcome="other"} 2',
    'stuck_runs_total{outcome="ended"} 1',
    'caps_total{tier="process",outcome="cut"} 1',
    'caps_total{tier="request",outcome="cut"} 1',
    'kept_out_bytes_total{outcome="cut"} 700',
    'runaways_total{rule="disk-full",outcome="killed"} 1',
  ]);
  expect(metricsOf([])).toContain('\nllm_stream_guard_stuck_runs_total{outcome="ended"} 0\n');
});

const hasPromtool = !(await execa("promtool", ["--version"], { reject: false })).failed;

test.runIf(hasPromtool)("promtool accepts the metrics", async () => {
  const { all, exitCode } = await execa("promtool", ["check", "metrics"], { input: metricsOf(ENTRIES), all: true });
  expect([exitCode, all]).toEqual([0, ""]);
});
