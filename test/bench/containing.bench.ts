// What four spinners on two cores cost a task at the gateway's priority, before and after the real watchdog contains them.
import { execFileSync, spawn } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { formatMark, MARK_VARIABLE, newMark, stateIdOf } from "../../src/store/mark.ts";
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
const spinners = Array.from({ length: 4 }, () => {
  const env = { PATH: process.env.PATH, [MARK_VARIABLE]: formatMark(newMark(stateIdOf(state))) };
  const code = "for (const end = Date.now() + 3e5; Date.now() < end; );";
  return spawn("taskset", [...onTwoCores, code], { env, detached: true, stdio: "ignore" });
});
const signal = (name) => spinners.map((spinner) => spinner.kill(name));
let watchdog;

function onIdleHost() {
  signal("SIGSTOP");
  task();
  signal("SIGCONT");
}

try {
  printRatio(
    "beside four spinners, against an idle host",
    await compare({ baseline: onIdleHost, subject: task, rounds: 5 }),
  );
  watchdog = spawn(process.execPath, [...WATCHDOG_NODE_FLAGS, "dist/runtime/watchdog.cjs", state], { stdio: "ignore" });
  for (let tries = 0; spinners.some(({ pid }) => os.getPriority(pid) < 19); tries++) {
    if (tries > 60) throw new Error("the spinners were not contained");
    await sleep(500);
  }
  await sleep(1000);
  const contained = await compare({ baseline: onIdleHost, subject: task });
  await sleep(100);
  if (spinners.some((each) => each.exitCode !== null || each.signalCode)) throw new Error("a spinner ended too soon");
  printRatio("beside four contained spinners", contained, { target: 1.25 });
} finally {
  signal("SIGKILL");
  watchdog?.kill("SIGKILL");
  fs.rmSync(state, { recursive: true, force: true });
}
