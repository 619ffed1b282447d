// The real gauges, with reserves so large that a small job reaches them.
import { spawnSync } from "node:child_process";
import path from "node:path";
import { describe, expect, test, vi } from "vitest";
import { readStat } from "../../../src/system/proc.ts";
import { writeFiles } from "../../support/folders.ts";
import { QUICK, until, watchedInstall } from "../../support/watched.ts";

const hasNamespaces = process.getuid?.() === 0 && spawnSync("unshare", ["--mount", "true"]).status === 0;

/** A gateway whose workspace is a disk of 24 MB. */
async function onSmallDisk(action = "kill", more = {}) {
  const install = watchedInstall({ watchdog: { diskFull: { action, freePercent: 30 }, ...more } });
  const mount = 'mkdir "$0" && mount -t tmpfs -o size=24m tmpfs "$0" && exec "$@"';
  const wrapper = ["unshare", "--mount", "sh", "-c", mount, path.join(install.state, "workspace")];
  const gateway = await install.start(["gateway"], {}, wrapper);
  await install.samples(2);
  return { install, exec: (command) => gateway.exec(`cd ~/.openclaw/workspace; ${command}`) };
}

describe.runIf(hasNamespaces)("a disk that is about to fill", () => {
  const writer = `'${process.execPath}' -e 'setInterval(() => fs.writeSync(1, "a".repeat(2e5)), 50); setTimeout(process.exit, 2e4)'`;

  test("loses its writer, and nothing else", async () => {
    const { install, exec } = await onSmallDisk();
    const output = await exec(`${writer} >log; stat -c 'kept %s' log`);
    expect(output).toMatch(/kept (1[5-9]|2[0-3])\d{6}\n.*killed node.*left on the disk \(rule disk-full\)/s);
    await until(() => install.events("runaway").length > 0);
    expect(await exec("cat memory/core/incidents/*-disk-full.md")).toContain("Nothing was deleted");
  });

  test("loses a loop that starts its writer again, also from inside a script", async () => {
    const { install, exec } = await onSmallDisk();
    writeFiles(install.app, { "loop.sh": `for i in 1 2 3 4; do ${writer} >>log; done; echo SURVIVED` });
    const output = await exec(`bash '${install.app}/loop.sh'`);
    expect(output).toContain("rule disk-full");
    expect(output).not.toMatch(/SURVIVED|ENOSPC/);
  });
});

describe.runIf(hasNamespaces)("a freeze", () => {
  /** Takes the disk from 9 MB to 3 MB, past its reserve of 7 MB, and says so whenever it is thawed. */
  const job = `head -c 15M /dev/zero >old; '${process.execPath}' -e '
    fs.writeFileSync(process.argv[1], process.pid + "\\n");
    process.on("SIGCONT", () => console.error("thawed"));
    let rounds = 20;
    setInterval(() => (rounds-- ? fs.writeSync(1, "a".repeat(3e5)) : process.exit()), 120)' >log`;
  const commandFor = ({ app }) => `${job} '${app}/job'; echo "status $?"`;
  const stateOf = (pid) => readStat(`/proc/${pid}`)?.state;

  /** Starts the job, and stops the watchdog while the job is frozen, so that the test can't miss the moment. */
  async function caughtFrozen() {
    const { install, exec } = await onSmallDisk();
    const { pid: watchdog } = await install.watchdog();
    const output = exec(commandFor(install));
    const pid = await install.pidIn("job");
    for (;;) {
      await vi.waitUntil(() => stateOf(pid) === "T", { timeout: 20_000, interval: 2 });
      process.kill(watchdog, "SIGSTOP");
      await until(() => stateOf(watchdog) === "T");
      if (stateOf(pid) === "T") return { install, watchdog, output };
      process.kill(watchdog, "SIGCONT");
    }
  }

  test.each(["SIGKILL", "SIGABRT", "SIGTERM"])("ends when the watchdog gets %s", async (name) => {
    const { install, watchdog, output } = await caughtFrozen();
    // So no later watchdog is what thaws the job.
    writeFiles(install.state, { "llm-stream-guard.json": '{ watchdog: { mode: "off" } }' });
    process.kill(watchdog, name);
    if (name !== "SIGKILL") process.kill(watchdog, "SIGCONT");
    expect(await output).toMatch(/^thawed.*status/s);
  });

  test("ends on an uninstall", async () => {
    const { install, output } = await caughtFrozen();
    expect((await install.guard(["uninstall"])).exitCode).toBe(0);
    expect(await output).toMatch(/^thawed.*status 0/s);
  });

  test.each(["observe", "off"])("ends, with no kill, when the mode becomes %s", async (mode) => {
    const { install, watchdog, output } = await caughtFrozen();
    writeFiles(install.state, { "llm-stream-guard.json": JSON.stringify({ watchdog: { ...QUICK, mode } }) });
    await new Promise((resolve) => setTimeout(resolve, 1100));
    process.kill(watchdog, "SIGCONT");
    expect(await output).toMatch(/^thawed.*status 0/s);
  });

  test.each([
    ["observe", "kill", { mode: "observe" }, "", "observed"],
    ["report", "report", {}, "", "reported"],
    ["the spare variable", "kill", {}, "export LLM_STREAM_GUARD_SPARE=1; ", "reported"],
  ])("never happens under %s", async (_, action, more, first, outcome) => {
    const { install, exec } = await onSmallDisk(action, more);
    expect(await exec(first + commandFor(install))).toBe("status 0\n");
    expect(await until(() => install.events("runaway")[0])).toMatchObject({ rule: "disk-full", outcome });
  });
});
