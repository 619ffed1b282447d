// Deploy and uninstall when they are killed, meet each other, or run out of room.
import path from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { withBlock } from "../../deploy/install/block.ts";
import { CLI, newInstall, STOCK, snapshot } from "../support/install.ts";

const CONFIG = "// Mine.\n{ gateway: { mode: 'local' } }\n";

/** Makes the command's Nth write or rename its last act. A write gets half way. One bundle stands for all. */
const killedAt = (step) => {
  const source = `import fs from "node:fs"; let left = ${step};
    for (const name of ["writeFileSync", "renameSync"]) {
      const native = fs[name];
      fs[name] = (file, second, ...rest) => {
        if (/(safe_\\w+|watchdog|plugin|preload|install|tuning)[.](cjs|md)/.test(file) || left-- > 0) return native(file, second, ...rest);
        if (name === "writeFileSync") native(file, second.slice(0, second.length / 2), ...rest);
        process.kill(process.pid, "SIGKILL");
      };
    }`;
  return { env: { NODE_OPTIONS: `--import data:text/javascript,${encodeURIComponent(source)}` } };
};

function expectWhole(install) {
  for (const [name, text] of Object.entries(STOCK)) expect([text, withBlock(text, name)]).toContain(install.read(name));
  expect(Object.keys(snapshot(path.join(install.app, "dist")))).toEqual(["index.js", "main.js"]);
}

test("killed at any step, deploy leaves whole files, and uninstall then leaves no trace", {
  timeout: 300_000,
}, async () => {
  const install = newInstall({ stateFiles: { "openclaw.json": CONFIG } });
  const before = snapshot(install.root);
  let step = 0;
  while ((await install.guard(["deploy", "--plugin", "--skill"], killedAt(step++))).signal) {
    expectWhole(install);
    expect((await install.guard(["uninstall"])).exitCode).toBe(0);
    expect(snapshot(install.root), `after a kill at step ${step}`).toEqual(before);
  }
  expect(step).toBeGreaterThan(20);
});

test("killed again and again, deploy and uninstall still get there", async () => {
  const install = newInstall();
  for (const [command, result] of [
    ["deploy", "guarded"],
    ["uninstall", "stock"],
  ]) {
    for (let step = 1; (await install.guard([command], killedAt(step))).signal; step += 2) expectWhole(install);
    for (const entry of Object.keys(STOCK)) expect((await install.run(entry)).all).toBe(result);
  }
});

test("four deploys at once make one block, one backup and one config entry", async () => {
  const install = newInstall({ stateFiles: { "openclaw.json": CONFIG } });
  const results = await Promise.all([1, 2, 3, 4].map(() => install.guard(["deploy", "--plugin"])));
  expect(results.map(({ exitCode }) => exitCode)).toEqual([0, 0, 0, 0]);
  expectWhole(install);
  expect(Object.keys(snapshot(install.root)).filter((name) => name.endsWith(".bak"))).toHaveLength(3);
  expect(install.read(path.join(install.state, "openclaw.json")).match(/llm-stream-guard/g)).toHaveLength(1);
});

test("where a file can't be written in full, deploy says so and the install still runs as it did", async () => {
  const install = newInstall();
  const args = ["-c", 'ulimit -f 64; exec "$@"', "sh", process.execPath, CLI, "deploy", "--app-dir", install.app];
  const { exitCode, stderr } = await execa("sh", args, { env: { HOME: install.home }, reject: false });
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining("no room on the disk")]);
  expectWhole(install);
  expect((await install.run("openclaw.mjs")).all).toBe("stock");
  expect(Object.keys(snapshot(install.app)).filter((name) => name.endsWith(".staged"))).toEqual([]);
});
