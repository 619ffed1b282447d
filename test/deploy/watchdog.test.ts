import fs from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { handlerResult } from "../../src/store/kinds.ts";
import { liveWatchdog } from "../../src/store/watchdog-record.ts";
import { CLI } from "../support/install.ts";
import { isRunning, until, watchedInstall } from "../support/watched.ts";

const guard = (install, args, env = {}) => install.guard(args, { env: { OPENCLAW_ERROR_HANDLER: "", ...env } });

test("`watchdog --once` shows the host and the agent's processes, and stores nothing", async () => {
  const install = watchedInstall();
  expect((await guard(install, ["watchdog", "--once"])).stdout).toMatch(/CPU +\d+%.*Disk.*no processes running/s);
  expect(fs.readdirSync(install.state)).toEqual(["llm-stream-guard.json"]);
  const gateway = await install.start();
  gateway.exec("echo $$ >pid; LLM_STREAM_GUARD_SPARE=1 exec cat");
  const pid = await install.pidIn("pid");
  const { stdout } = await guard(install, ["watchdog", "--once"]);
  expect(stdout).toMatch(new RegExp(`Gateway +PID ${gateway.pid}\\n.* ${pid} +\\d+% .* cat, spared`, "s"));
});

test("in the foreground it takes over, refuses a second, outlives the gateway and ends on TERM", async () => {
  const install = watchedInstall();
  const gateway = await install.start();
  const { pid } = await install.watchdog();
  const foreground = install.launch([CLI, "watchdog"], { OPENCLAW_ERROR_HANDLER: "" });
  await until(() => !isRunning(pid));
  const second = await guard(install, ["watchdog"]);
  expect([second.exitCode, second.stderr]).toEqual([1, expect.stringContaining("already running in the foreground")]);
  gateway.child.kill("SIGKILL");
  await until(() => install.calls().length > 0);
  await install.samples(3);
  foreground.child.kill("SIGTERM");
  expect(await foreground.ended).toEqual([0, null]);
  expect(liveWatchdog(install.state)).toBeUndefined();
  expect(foreground.stderr).toContain("killed outright");
});

test("`status` shows the heartbeat, and points out a handler that is missing or has failed", async () => {
  const install = watchedInstall();
  await install.start();
  const { pid } = await install.watchdog();
  fs.writeFileSync(install.handler, "#!/bin/sh\nexit 7\n");
  (await install.start(["status"])).run("process.exit(1)");
  await until(() => handlerResult.read(install.state));
  const { stdout } = await guard(install, ["status", "--verbose"], { OPENCLAW_ERROR_HANDLER: "/no/such.sh --loud" });
  expect(stdout).toMatch(new RegExp(`ok +PID ${pid}, last heartbeat \\d+ s ago`));
  expect(stdout).toMatch(/warn .*\.sh, last called at .* status 7\n +warn +\/no\/such.sh --loud does not exist/);
});

test("`uninstall --purge` stops the watchdog, and the running gateway brings back neither it nor the records", async () => {
  const install = watchedInstall();
  const gateway = await install.start();
  const { pid } = await install.watchdog();
  expect((await guard(install, ["uninstall", "--purge"])).exitCode).toBe(0);
  expect(isRunning(pid)).toBe(false);
  await gateway.run("new Promise((resolve) => setTimeout(resolve, 1500))");
  expect(fs.existsSync(path.join(install.state, "llm-stream-guard"))).toBe(false);
});

test.runIf(process.platform === "linux")(
  "what a finished command left is listed, also once a title has hidden its mark",
  async () => {
    const install = watchedInstall();
    const gateway = await install.start();
    gateway.exec("echo $$ >running; exec cat");
    await install.pidIn("running");
    await install.watchdog();
    await gateway.exec("env -i sh -c 'echo $$ >left; sleep 30; true' >/dev/null 2>&1 & sleep 1");
    const pid = await install.pidIn("left");
    onTestFinished(() => void process.kill(pid));
    await install.samples(3);
    expect((await install.status()).leftBehind).toEqual([
      {
        pid,
        program: "sh",
        processes: 2,
        ageSeconds: expect.toSatisfy((age) => age >= 1 && age < 30),
        rssMb: expect.any(Number),
      },
    ]);
    const line = new RegExp(`sh \\(PID ${pid}\\) and 1 more: \\d+ s old, \\d+ MB`);
    for (const args of [
      ["status", "--verbose"],
      ["watchdog", "--once"],
    ])
      expect((await guard(install, args)).stdout).toMatch(line);
  },
);
