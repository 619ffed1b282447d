// safe_exec and safe_read, as built, each beside the plain way to do the same.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { compare, printAmount, printRatio, wallMs } from "./measure.ts";

const MB = 2 ** 20;
const [safeExec, safeRead] = ["safe_exec", "safe_read"].map((name) =>
  path.resolve(import.meta.dirname, `../../dist/runtime/${name}.cjs`),
);
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "guard-bench-"));
const inFolder = (name) => path.join(folder, name);

function run(command, ...args) {
  const env = { PATH: process.env.PATH, OPENCLAW_STATE_DIR: folder };
  const result = spawnSync(command, args, { cwd: folder, env, encoding: "utf8" });
  assert.equal(result.status, 0, result.stderr);
  return result;
}
const node = (...args) => run(process.execPath, ...args);

/** A build's log with no error in it, so that the search for errors never ends early. */
function writeLog(name, megabytes) {
  const line = (i) =>
    `2026-01-01T10:00:${i % 60}Z info [worker ${i % 7}] compiled src/part${i * 7919}/index.ts in ${i % 997} ms\n`;
  const block = Buffer.from(Array.from({ length: 20_000 }, (_, i) => line(i)).join("")).subarray(0, MB);
  const descriptor = fs.openSync(inFolder(name), "w");
  for (let written = 0; written < megabytes; written++) fs.writeFileSync(descriptor, block);
  fs.fsyncSync(descriptor);
  fs.closeSync(descriptor);
}

/** Removing the last round's gigabyte is no part of either job. */
function afterTidying(job) {
  for (const name of ["copy", "llm-stream-guard"]) fs.rmSync(inFolder(name), { recursive: true, force: true });
  return wallMs(job);
}

async function flood(name) {
  const times = await compare({
    baseline: () => run("sh", "-c", "cat large.log | cat > copy"),
    subject: () => assert.match(node(safeExec, "cat", "large.log").stdout, /TOTAL: 1073741824 bytes, file kept/),
    rounds: 5,
    clock: afterTidying,
  });
  printRatio(`safe_exec on 1 GB, ${name}, against cat | cat > file`, times, { target: 1.5 });
}

try {
  writeLog("large.log", 1024);
  writeLog("small.log", 1);

  const start = await compare({ baseline: () => node("-e", "0"), subject: () => node(safeExec, "true"), rounds: 101 });
  printRatio("safe_exec true, against node -e 0", start, { target: 1.5 });

  await flood("with the default ceiling on its log");

  const logs = { maxFileBytes: 2048 * MB, maxTotalBytes: 2048 * MB };
  fs.writeFileSync(inFolder("llm-stream-guard.json"), JSON.stringify({ caps: { logs } }));
  await flood("with all of it kept");

  fs.writeFileSync(inFolder("peak.cjs"), 'process.on("exit", () => console.error(process.resourceUsage().maxRSS));');
  const peakKb = Number(node("--require", "./peak.cjs", safeExec, "cat", "large.log").stderr);
  printAmount("safe_exec on 1 GB, peak memory", peakKb / 1024, { target: 100, unit: "MB" });

  const lastLines = (file) => () =>
    assert.equal(node(safeRead, "--offset", "-50", file).stdout.match(/^-?\d+\t/gm).length, 50);
  const ends = await compare({ baseline: lastLines("small.log"), subject: lastLines("large.log"), rounds: 21 });
  printRatio("safe_read's last 50 lines of 1 GB, against those of 1 MB", ends, { target: 1.2 });
} finally {
  fs.rmSync(folder, { recursive: true, force: true });
}
