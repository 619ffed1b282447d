// A gateway that goes on running after `uninstall`.
import fs from "node:fs";
import path from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { CLI, newInstall, STOCK, snapshot } from "../../support/install.ts";
import { isRunning, until, watchedInstall } from "../../support/watched.ts";

const isCut = async (gateway) => (await gateway.exec("seq 100000")).includes("[TRUNCATED");

async function started(flags) {
  const install = watchedInstall({ isGuarded: false });
  await install.guard(["deploy", ...flags]);
  const gateway = await install.start();
  const plugin = path.join(install.state, "extensions/llm-stream-guard/dist/runtime/plugin.cjs");
  if (flags.includes("--plugin")) await gateway.run(`require(${JSON.stringify(plugin)}).default.register()`);
  expect(await isCut(gateway)).toBe(true);
  return { install, gateway };
}

test.each([
  [[], ["--purge"]],
  [["--plugin"], []],
  [["--plugin", "--no-block"], ["--purge"]],
])("after deploy %j and uninstall %j, the guard cuts nothing and writes nothing", async (flags, purge) => {
  const { install, gateway } = await started(flags);
  const { pid } = await install.watchdog();
  const running = gateway.exec("seq 100000; until [ -e go ]; do sleep 0.05; done; seq -f 'late %g' 50000");
  await install.guard(["uninstall", ...purge]);
  await until(() => gateway.stderr.includes("switched off") && !isRunning(pid));
  fs.writeFileSync(path.join(install.state, "llm-stream-guard.json"), "{ stuck: { warnAfter: 'x' } }");
  expect(await isCut(gateway)).toBe(false);
  const before = snapshot(install.state);
  expect(Object.hasOwn(before, "llm-stream-guard")).toBe(purge.length === 0);

  fs.writeFileSync(path.join(install.app, "go"), "");
  expect((await running).match(/late/g)).toHaveLength(50_000);
  gateway.run("process.exit(1)");
  await gateway.ended;
  // The record of a command goes when the command ends. Nothing else may differ.
  const kept = Object.entries(before).filter(([name]) => !name.includes("/commands/"));
  expect([Object.entries(snapshot(install.state)), install.calls()]).toEqual([kept, []]);
});

test("a new deploy switches it on again", async () => {
  const { install, gateway } = await started([]);
  await install.guard(["uninstall"]);
  expect(await isCut(gateway)).toBe(false);
  await install.guard(["deploy"]);
  expect(await isCut(gateway)).toBe(true);
});

test("when an OpenClaw update removes the block, the plugin keeps the guard on", async () => {
  const { install, gateway } = await started(["--plugin"]);
  fs.rmSync(install.runtime, { recursive: true });
  expect(await isCut(gateway)).toBe(true);
});

const canMount =
  (await execa("unshare", ["-rm", "mount", "-t", "tmpfs", "none", "/mnt"], { reject: false })).exitCode === 0;

test.runIf(canMount).each(["disk", "disk/home"])("uninstall --purge works when %s is full", async (full) => {
  const { root, app } = newInstall();
  const script = `mkdir -p disk/home; mount -t tmpfs -o size=16m none ${full}
    mkdir -p disk/home/.openclaw; cp -r "$1" disk/app; echo '{ a: 1 }' >disk/home/.openclaw/openclaw.json
    "$2" "$3" deploy --plugin --app-dir disk/app >&2
    cat /dev/zero >${full}/rest || "$2" "$3" uninstall --purge --app-dir disk/app >&2
    ls disk/home/.openclaw; cat disk/home/.openclaw/openclaw.json disk/app/openclaw.mjs`;
  const env = { HOME: path.join(root, "disk/home"), PATH: "/usr/bin:/bin" };
  const args = ["-rm", "sh", "-ec", script, "sh", app, process.execPath, CLI];
  const { stdout } = await execa("unshare", args, { cwd: root, env, extendEnv: false, stripFinalNewline: false });
  expect(stdout).toBe(`openclaw.json\n{ a: 1 }\n${STOCK["openclaw.mjs"]}`);
});
