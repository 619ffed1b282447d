import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { describe, expect, onTestFinished, test } from "vitest";
import { createFreezer } from "../../../runtime/watchdog/freezer.ts";
import { signal } from "../../../src/system/kill.ts";
import { readStat } from "../../../src/system/proc.ts";
import { runningProcesses } from "../../../src/system/table.ts";
import { treesOf } from "../../../src/watchdog/victims.ts";
import { until } from "../../support/watched.ts";

const isStopped = ({ pid }) => readStat(`/proc/${pid}`)?.state === "T";
const JOB = 'sh -c "echo ready; read line"; echo "status $?"';

async function start(file, ...args) {
  const child = spawn(file, args, { detached: true, env: { PATH: process.env.PATH } });
  const run = { child, output: "", tree: () => treesOf(({ pid }) => pid === child.pid, runningProcesses()) };
  child.stdout.on("data", (chunk) => (run.output += chunk));
  await until(() => run.output.includes("ready"));
  const processes = run.tree();
  onTestFinished(() => processes.forEach((each) => void signal(each, "SIGKILL")));
  return run;
}

describe.runIf(process.platform === "linux")("a freeze", () => {
  test.for([
    ["a shell with job control", ["bash", "--norc", "-mc", JOB]],
    ["an interactive shell under a terminal", ["script", "-qec", `bash --norc -ic '${JOB}'`, "/dev/null"]],
  ])("is neither a stop nor an exit to %s", async ([, argv], { skip }) => {
    if (spawnSync(argv[0], ["--version"]).error) skip();
    const [run, freezer] = [await start(...argv), createFreezer()];
    for (let round = 0; round < 5; round++) {
      await freezer.freeze(run.tree);
      await until(() => run.tree().every(isStopped));
      freezer.thaw();
    }
    await until(() => !run.tree().some(isStopped));
    run.child.stdin.write("\n");
    expect(await once(run.child, "close")).toEqual([0, null]);
    expect(run.output).toMatch(/^ready\s+status 0\s+$/);
  });

  test("leaves stopped what someone else had stopped", async () => {
    const [run, freezer] = [await start("bash", "-c", JOB), createFreezer()];
    signal(run.tree()[1], "SIGSTOP");
    await until(() => isStopped(run.tree()[1]));
    await freezer.freeze(run.tree);
    await until(() => run.tree().every(isStopped));
    freezer.thaw();
    expect(run.tree().map(isStopped)).toEqual([false, true]);
  });
});
