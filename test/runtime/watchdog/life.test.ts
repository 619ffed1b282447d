import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { readStarts } from "../../../src/store/gateway-starts.ts";
import { liveWatchdog } from "../../../src/store/watchdog-record.ts";
import { isRunning, until, watchedInstall } from "../../support/watched.ts";

const reasons = (install) => install.calls().map(([, { reason }]) => reason);

async function stop(gateway, signal) {
  process.kill(gateway.servingPid, signal);
  return gateway.ended;
}

test("a clean stop ends the watchdog, and calls no handler", async () => {
  const install = watchedInstall();
  const gateway = await install.start();
  await gateway.run('void process.on("SIGTERM", () => setTimeout(() => process.exit(0), 50))');
  const { pid } = await install.watchdog();
  expect(await stop(gateway, "SIGTERM")).toEqual([0, null]);
  await until(() => !isRunning(pid));
  expect([install.events("fatal"), gateway.stderr]).toEqual([[], ""]);
});

test.each([
  ["another command", ["gateway", "status"], {}],
  ["a gateway with the guard off", ["gateway"], { env: { LLM_STREAM_GUARD: "off" } }],
  ["a gateway with the watchdog off", ["gateway"], { watchdog: { mode: "off" } }],
])("%s starts no watchdog", async (_, args, options) => {
  const started = await watchedInstall(options).start(args);
  const children = `require("node:child_process").execSync("ps -A -o ppid= -o command=").toString()`;
  expect(await started.run(children)).not.toMatch(new RegExp(`^ *${started.pid} .*watchdog\\.cjs`, "m"));
});

test("a watchdog that dies is started again, and not once its bundle has been removed", async () => {
  const install = watchedInstall();
  const gateway = await install.start();
  const first = await install.watchdog();
  process.kill(first.pid, "SIGKILL");
  await until(() => !isRunning(first.pid));
  const second = await install.watchdog();
  expect(gateway.stderr).toContain("the watchdog ended (SIGKILL), and will be started again");
  fs.rmSync(install.runtime, { recursive: true });
  await until(() => !isRunning(second.pid));
  await sleep(2500);
  expect(liveWatchdog(install.state)).toBeUndefined();
  expect(install.events("fault")).toHaveLength(1);
});

test("a watchdog that can't record itself still warns, and records itself once it can", async () => {
  const install = watchedInstall({ watchdog: { redline: { memoryPercent: 1 } } });
  const store = path.join(install.state, "llm-stream-guard");
  fs.writeFileSync(store, "");
  const gateway = await install.start();
  await until(() => gateway.stderr.includes("redline: memory"));
  fs.rmSync(store);
  await install.watchdog();
  expect(gateway.stderr).not.toContain("will be started again");
});

test("a gateway that is killed outright is reported once, also behind a launcher", async () => {
  const install = watchedInstall();
  const gateway = await install.start(["gateway"], { LAUNCHER: "1" });
  await install.samples(5);
  const { pid } = await install.watchdog();
  expect(await stop(gateway, "SIGKILL")).toEqual([null, "SIGKILL"]);
  await until(() => !isRunning(pid) && install.calls().length > 0);
  expect(install.calls()).toMatchObject([[1, { reason: "gateway_killed", pid: gateway.servingPid }]]);
});

test("the third start after a crash is a loop, though the watchdog dies with each, and is told once", async () => {
  const install = watchedInstall();
  for (let start = 1; start <= 5; start++) {
    const gateway = await install.start();
    const { pid } = await install.watchdog();
    await install.samples(2);
    expect(install.incidents()).toHaveLength(start < 4 ? 0 : 1);
    process.kill(pid, "SIGKILL");
    if (start % 2) process.kill(gateway.pid, "SIGKILL");
    else gateway.run("process.exit(78)");
    await gateway.ended;
  }
  expect(install.incidents()[0]).toMatch(/crash-loop.*killed outright.*failed: gateway_failure.*running/s);
  expect(install.events("crash-loop")).toMatchObject([{ outcome: "incident", restarts: 3 }]);
  await until(() => install.calls().length >= 5);
  expect(reasons(install).sort().join()).toBe(
    "crash_loop,gateway_failure,gateway_failure,gateway_killed,gateway_killed",
  );
});

test("stops by signal are no crashes, even before the gateway listens for them, and end it as they always did", async () => {
  const install = watchedInstall({ watchdog: { crashLoop: { restarts: 1 } } });
  for (const [signal, LAUNCHER] of [
    ["SIGTERM", ""],
    ["SIGINT", ""],
    ["SIGHUP", ""],
    ["SIGTERM", "1"],
  ]) {
    expect(await stop(await install.start(["gateway"], { LAUNCHER }), signal)).toEqual([null, signal]);
  }
  await install.start();
  await install.samples(3);
  expect(
    readStarts(install.state)
      .map(({ stage }) => stage)
      .join(),
  ).toBe("stopped,stopped,stopped,stopped,running");
  expect(install.events("fatal", "crash-loop")).toEqual([]);
});

test("second gateways that fail or are killed are no crashes, and start no second watchdog", async () => {
  const install = watchedInstall({ watchdog: { crashLoop: { restarts: 1 } } });
  await install.start();
  const { pid } = await install.watchdog();
  await stop(await install.start(), "SIGKILL");
  const failing = await install.start();
  failing.run("process.exit(1)");
  await failing.ended;
  await install.start();
  await install.samples(3);
  expect(install.events("fatal", "crash-loop")).toMatchObject([{ reason: "cli_failure" }]);
  expect((await install.watchdog()).pid).toBe(pid);
});

test("a newer runtime in the same process leaves one watchdog, one run and one call", async () => {
  const install = watchedInstall();
  const gateway = await install.start();
  const old = await install.watchdog();
  const newer = path.join(install.runtime, "newer");
  fs.mkdirSync(newer);
  for (const name of ["preload.cjs", "layers.cjs", "watchdog.cjs"]) {
    const text = fs.readFileSync(path.join(install.runtime, name), "utf8");
    fs.writeFileSync(path.join(newer, name), text.replace(`version = "${old.runtime}"`, 'version = "999.0.0"'));
  }
  await gateway.run(`void require(${JSON.stringify(path.join(newer, "preload.cjs"))})`);
  await until(() => !isRunning(old.pid));
  const { pid, runtime } = await install.watchdog();
  expect(runtime).toBe("999.0.0");
  gateway.run('void Promise.reject(new Error("boom"))');
  expect(await gateway.ended).toEqual([1, null]);
  await until(() => !isRunning(pid) && install.calls().length > 0);
  expect(reasons(install)).toEqual(["unhandled_rejection"]);
  expect(readStarts(install.state)).toMatchObject([{ stage: "failed" }]);
});

test("when a service manager kills all that a crashed gateway started, the next watchdog makes its call", async () => {
  const install = watchedInstall();
  const gateway = await install.start();
  // The runner gets no further than it would under such a manager.
  await gateway.run('process.execPath = "/usr/bin/true"');
  process.kill((await install.watchdog()).pid, "SIGKILL");
  gateway.run('void setImmediate(() => { throw new Error("boom") })');
  await gateway.ended;
  expect(install.calls()).toEqual([]);
  await install.start();
  await until(() => install.calls().length > 0);
  await install.samples(3);
  expect(install.calls()).toMatchObject([[1, { reason: "uncaught_exception", pid: gateway.pid }]]);
});
