import { execFileSync, spawn } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import v8 from "node:v8";
import { build } from "tsup";
import { createLinux } from "../../runtime/watchdog/linux.ts";
import { createRounds } from "../../runtime/watchdog/rounds.ts";
import { createWatchdog } from "../../runtime/watchdog/watchdog.ts";
import { writeStart } from "../../src/store/gateway-starts.ts";
import { formatMark, MARK_VARIABLE, newMark, stateIdOf } from "../../src/store/mark.ts";
import { beat, claimWatch } from "../../src/store/watchdog-record.ts";
import { ownIdentity } from "../../src/system/identity.ts";
import { numberField, readText } from "../../src/system/proc.ts";
import { WATCHDOG_NODE_FLAGS } from "../../src/watchdog/launch.ts";
import { MB } from "../../src/watchdog/sample.ts";
import { compare, cpuMs, printRatio } from "./measure.ts";

const OTHERS = 500;
const SIMULATED = 100_000;

if (process.platform !== "linux") {
  console.log("  skipped: it needs /proc");
  process.exit();
}

// As in the watchdog's process.
v8.setFlagsFromString("--no-opt --no-sparkplug");
const state = fs.mkdtempSync(path.join(os.tmpdir(), "guard-bench-"));
const redline = { cpuSeconds: 3600, memoryPercent: 100, diskPercent: 100 };
const settings = { watchdog: { mode: "observe", sampleSeconds: 0.1, redline } };
fs.writeFileSync(path.join(state, "llm-stream-guard.json"), JSON.stringify(settings));
const children = [];
const start = (file, args, env = {}) => {
  children.push(spawn(file, args, { stdio: "ignore", env: { PATH: process.env.PATH, ...env } }));
  return children.at(-1);
};
const rssOf = ({ pid }) => numberField(readText(`/proc/${pid}/status`), "VmRSS") / 1024;

try {
  for (let i = 0; i < OTHERS; i++) start("sleep", ["600"]);
  const marked = () => ({ [MARK_VARIABLE]: formatMark(newMark(stateIdOf(state))) });
  for (let i = 0; i < 4; i++) start("sleep", ["600"], marked());
  const busy = start("nice", ["node", "-e", "for (const end = Date.now() + 6e4; Date.now() < end; );"], marked());
  writeStart(state, { ...ownIdentity(), startedAt: Date.now(), stage: "running", mode: "on" });
  claimWatch(state, ownIdentity());

  const { round } = createRounds(createWatchdog(state, "", createLinux()));
  const readEveryStat = () => {
    for (const name of fs.readdirSync("/proc")) if (/^\d/.test(name)) readText(`/proc/${name}/stat`);
  };
  const jobs = { rounds: 101, baseline: readEveryStat, subject: () => beat(state) && (round() ?? process.exit(1)) };
  const third = { target: 1 / 3 };
  console.log(
    `  with ${OTHERS} other processes and 5 of the agent's, one of them busy, against reading every stat once`,
  );
  printRatio("a sample", await compare({ ...jobs, clock: cpuMs }), third);
  const afterFork = (job) => execFileSync("true") && cpuMs(job);
  printRatio("a sample when something has forked since the last", await compare({ ...jobs, clock: afterFork }));
  busy.kill();

  const { sampler } = createWatchdog(state, "", createLinux());
  printRatio(
    "a look at the margins between samples",
    await compare({ ...jobs, subject: sampler.gauges, clock: cpuMs }),
  );

  const idle = start(process.execPath, ["-e", "setTimeout(() => {}, 6e5)"]);
  const watchdog = start(process.execPath, [...WATCHDOG_NODE_FLAGS, "dist/runtime/watchdog.cjs", state]);
  await sleep(20_000);
  const baseline = rssOf(idle);
  const limit = { target: 1.4, unit: "MB" };
  printRatio("RSS after 200 real samples, to an idle Node's", { baseline, subject: rssOf(watchdog) }, limit);
  watchdog.kill("SIGKILL");

  const entry = [path.join(import.meta.dirname, "watchdog/simulation.ts")];
  await build({ entry, outDir: state, format: "cjs", noExternal: [/./], config: false, silent: true });
  const args = [...WATCHDOG_NODE_FLAGS, path.join(state, "simulation.cjs"), state, String(SIMULATED)];
  const output = execFileSync(process.execPath, args, { encoding: "utf8", stdio: ["ignore", "pipe", "ignore"] });
  const sizes = output
    .trim()
    .split("\n")
    .map((line) => Number(line) / MB);
  printRatio(
    "highest RSS in 100,000 simulated samples, to an idle Node's",
    { baseline, subject: Math.max(...sizes) },
    limit,
  );
  printRatio(
    "RSS after them, to that after 10,000",
    { baseline: sizes[0], subject: sizes.at(-1) },
    { target: 1.05, unit: "MB" },
  );
} finally {
  for (const child of children) child.kill("SIGKILL");
  fs.rmSync(state, { recursive: true, force: true });
}
