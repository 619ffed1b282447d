// What spinners on two cores cost a task at the gateway's priority, before and after the real watchdog contains them,
// and how much CPU a contained one still gets beside rivals.
import { execFileSync, spawn } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { formatMark, MARK_VARIABLE, newMark, stateIdOf } from "../../src/store/mark.ts";
import { readStat } from "../../src/system/proc.ts";
import { sum } from "../../src/util/sum.ts";
import { WATCHDOG_NODE_FLAGS } from "../../src/watchdog/launch.ts";
import { compare, printRatio } from "./measure.ts";

if (process.platform !== "linux") {
  console.log("  skipped: it needs /proc");
  process.exit();
}

const [, allowed] = /Cpus_allowed_list:\s*(\d+)/.exec(fs.readFileSync("/proc/self/status", "utf8"));
const onTwoCores = ["-c", `${allowed},${Number(allowed) + 1}`, process.execPath, "-e"];
const TASK = "let x = 1; for (let i = 0; i < 1e8; i++) x = (x * 31 + i) | 0; process.exitCode = +(x === 1)";
const task = () => execFileSync("taskset", [...onTwoCores, TASK]);

const state = fs.mkdtempSync(path.join(os.tmpdir(), "guard-bench-"));
const settings = { watchdog: { poisonPill: { seconds: 2 }, redline: { cpuSeconds: 3600 } } };
fs.writeFileSync(path.join(state, "llm-stream-guard.json"), JSON.stringify(settings));

/** Each has a session of its own, as the gateway's commands do. */
function spinner(env) {
  const code = "for (const end = Date.now() + 3e5; Date.now() < end; );";
  return spawn("taskset", [...onTwoCores, code], {
    env: { PATH: process.env.PATH, ...env },
    detached: true,
    stdio: "ignore",
  });
}
const spinners = [1, 2].map(() => spinner({ [MARK_VARIABLE]: formatMark(newMark(stateIdOf(state))) }));
const rivals = [];
const signal = (name) => spinners.map((each) => each.kill(name));
const meanCpuMs = (processes) => sum(processes, ({ pid }) => readStat(`/proc/${pid}`).cpuMs) / processes.length;
let watchdog;

function onIdleHost() {
  signal("SIGSTOP");
  task();
  signal("SIGCONT");
}

try {
  printRatio(
    "beside a spinner on each core, against an idle host",
    await compare({ baseline: onIdleHost, subject: task, rounds: 5 }),
  );
  watchdog = spawn(process.execPath, [...WATCHDOG_NODE_FLAGS, "dist/runtime/watchdog.cjs", state], { stdio: "ignore" });
  for (let tries = 0; spinners.some(({ pid }) => os.getPriority(pid) === os.getPriority()); tries++) {
    if (tries > 60) throw new Error("the spinners were not contained");
    await sleep(500);
  }
  await sleep(1000);
  const contained = await compare({ baseline: onIdleHost, subject: task });
  await sleep(100);
  if (spinners.some((each) => each.exitCode !== null || each.signalCode)) throw new Error("a spinner ended too soon");
  printRatio("beside a contained spinner on each core", contained, { target: 1.5 });

  rivals.push(spinner(), spinner());
  await sleep(1000);
  const before = [rivals, spinners].map(meanCpuMs);
  await sleep(10_000);
  const [subject, baseline] = [rivals, spinners].map((group, i) => meanCpuMs(group) - before[i]);
  printRatio("an equal rival's CPU time, against a contained spinner's", { subject, baseline }, { target: 4 });
} finally {
  signal("SIGKILL");
  for (const child of [watchdog, ...rivals]) child?.kill("SIGKILL");
  fs.rmSync(state, { recursive: true, force: true });
}
