import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import { describe, expect, test } from "vitest";
import { adviceOf, tellsOwner } from "../../../src/events/events.ts";
import { writeFiles } from "../../support/folders.ts";
import { compute, until, watchedInstall } from "../../support/watched.ts";

const niceOf = (pid) => fs.readdirSync(`/proc/${pid}/task`).map((thread) => os.getPriority(Number(thread)));
const sessionNiceOf = (pid) => Number(fs.readFileSync(`/proc/${pid}/autogroup`, "utf8").split(" ").at(-1));
const mayRaisePriority = spawnSync("nice", ["-n", "-1", "true"]).stderr?.length === 0;
const containedIn = (install) => until(() => install.events("runaway").find(({ outcome }) => outcome === "contained"));

describe.runIf(process.platform === "linux")("the watchdog, by default", () => {
  test("lowers every thread of a silent job and no more, lets it finish, and tells the model", async () => {
    const install = watchedInstall();
    const gateway = await install.start();
    const output = gateway.exec(`echo $$ >shell; ${compute(5)}; echo done`);
    const { processId } = await containedIn(install);
    await install.samples(1);
    expect(new Set(niceOf(processId))).toEqual(new Set([os.getPriority() + 5]));
    expect([await install.pidIn("shell"), gateway.pid].map((pid) => os.getPriority(pid))).toEqual([
      os.getPriority(),
      os.getPriority(),
    ]);
    expect(await output).toMatch(new RegExp(`^done\\s+\\[LLM Stream Guard contained node.*kill ${processId}.*SPARE=1`));
    expect([install.events("runaway").length, install.incidents()]).toEqual([1, []]);
  });

  test.runIf(fs.existsSync("/proc/self/autogroup"))(
    "lowers the job's own session for as long as it runs, and never the gateway's",
    async () => {
      const install = watchedInstall();
      const gateway = await install.start();
      const before = sessionNiceOf(gateway.pid);
      gateway.exec(compute(4));
      const output = gateway.exec(
        `setsid -w bash -c "echo \\$\\$ >shell; ${compute(4)}; until [ -e stop ]; do sleep 0.1; done"`,
      );
      const shell = await install.pidIn("shell");
      await until(() => sessionNiceOf(shell) === 5 && install.events("runaway").length === 2);
      expect(sessionNiceOf(gateway.pid)).toBe(before);
      await until(() => sessionNiceOf(shell) === 0);
      writeFiles(install.app, { stop: "" });
      await output;
    },
  );

  test("tells a model that is polling while the job still runs", async () => {
    const install = watchedInstall();
    const gateway = await install.start();
    const command = compute(20);
    await gateway.run(`guard.layers().commands.expect(${JSON.stringify({ command, background: true })})`);
    const first = `new Promise((resolve) => spawn("sh", ["-c", ${JSON.stringify(command)}], { env: agentEnv }).stdout.on("data", (chunk) => resolve(String(chunk))))`;
    const [, pid] = (await gateway.run(first)).match(/contained.*`kill (\d+)` stops it/);
    expect(process.kill(Number(pid))).toBe(true);
  });

  test("adds nothing to output that a program may be reading", async () => {
    const install = watchedInstall();
    writeFiles(install.state, { "openclaw.json": "{ tools: { codeMode: true } }" });
    expect(await (await install.start()).exec(`${compute(4)}; echo 42`)).toBe("42\n");
    await containedIn(install);
  });

  test("tells the owner of a contained spinner, and kills it once it has had its CPU time", async () => {
    const install = watchedInstall({ watchdog: { poisonPill: { seconds: 1, killAfterSeconds: 3 } } });
    expect(await (await install.start()).exec(compute(40))).toMatch(/contained node.*killed node/s);
    await until(() => install.events("runaway").length === 3);
    const [, warning] = install.events("runaway");
    expect(install.events("runaway").map(({ outcome }) => outcome)).toEqual(["contained", "warned", "killed"]);
    expect([tellsOwner(warning), adviceOf(warning)[0].command]).toEqual([true, `allow ${warning.id}`]);
  });

  test("`allow` spares a contained job, also from the next watchdog, and refuses once it has ended", async () => {
    const install = watchedInstall({ watchdog: { poisonPill: { seconds: 1, killAfterSeconds: 4 } } });
    const output = (await install.start()).exec(`${compute(9)}; echo "status $?"`);
    const { id, processId } = await containedIn(install);
    expect((await install.guard(["allow", ` ${id.toUpperCase()}.`])).stdout).toContain(
      `Allowed node (PID ${processId})`,
    );
    await until(() => install.events("runaway").some(({ reprieve }) => reprieve === "allowed"));
    if (mayRaisePriority) await until(() => os.getPriority(processId) === os.getPriority());
    process.kill((await install.watchdog()).pid, "SIGKILL");
    expect(await output).toMatch(/^status 0/);
    expect(await install.guard(["allow", id])).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining("has already ended"),
    });
    expect((await install.guard(["allow", "0000"])).stderr).toContain("The audit log has no event 0000.");
  });

  test("contains a loop that burns a core through short-lived children", async () => {
    const install = watchedInstall();
    const gateway = await install.start();
    const output = gateway.exec("until [ -e stop ] || [ $SECONDS -gt 40 ]; do /bin/true; done");
    expect(await containedIn(install)).toMatchObject({ program: "bash" });
    writeFiles(install.app, { stop: "" });
    expect(await output).toContain("its command used");
  });

  test.each([
    ["on", "", "1"],
    ["on", "export PYTHONUNBUFFERED=; ", ""],
    ["observe", "", ""],
  ])("when %s, `%s` leaves Python's PYTHONUNBUFFERED as %j", async (mode, first, value) => {
    const gateway = await watchedInstall({ watchdog: { mode } }).start();
    expect(await gateway.exec(`${first}echo $PYTHONUNBUFFERED`)).toBe(`${value}\n`);
  });
});
