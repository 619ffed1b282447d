// Deploy and uninstall when they are killed, meet each other, or run out of room.
import path from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { withBlock } from "../../deploy/install/block.ts";
import { CLI, newSite, STOCK, snapshot } from "../support/site.ts";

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

function expectWhole(site) {
  for (const [name, text] of Object.entries(STOCK)) expect([text, withBlock(text, name)]).toContain(site.read(name));
  expect(Object.keys(snapshot(path.join(site.app, "dist")))).toEqual(["index.js", "main.js"]);
}

test("killed at any step, deploy leaves whole files, and uninstall then leaves no trace", {
  timeout: 300_000,
}, async () => {
  const site = newSite({ stateFiles: { "openclaw.json": CONFIG } });
  const before = snapshot(site.root);
  let step = 0;
  while ((await site.guard(["deploy", "--plugin", "--skill"], killedAt(step++))).signal) {
    expectWhole(site);
    expect((await site.guard(["uninstall"])).exitCode).toBe(0);
    expect(snapshot(site.root), `after a kill at step ${step}`).toEqual(before);
  }
  expect(step).toBeGreaterThan(20);
});

test("killed again and again, deploy and uninstall still get there", async () => {
  const site = newSite();
  for (const [command, result] of [
    ["deploy", "guarded"],
    ["uninstall", "stock"],
  ]) {
    for (let step = 1; (await site.guard([command], killedAt(step))).signal; step += 2) expectWhole(site);
    for (const entry of Object.keys(STOCK)) expect((await site.run(entry)).all).toBe(result);
  }
});

test("four deploys at once make one block, one backup and one config entry", async () => {
  const site = newSite({ stateFiles: { "openclaw.json": CONFIG } });
  const results = await Promise.all([1, 2, 3, 4].map(() => site.guard(["deploy", "--plugin"])));
  expect(results.map(({ exitCode }) => exitCode)).toEqual([0, 0, 0, 0]);
  expectWhole(site);
  expect(Object.keys(snapshot(site.root)).filter((name) => name.endsWith(".bak"))).toHaveLength(3);
  expect(site.read(path.join(site.state, "openclaw.json")).match(/llm-stream-guard/g)).toHaveLength(1);
});

test("where a file can't be written in full, deploy says so and the install still runs as it did", async () => {
  const site = newSite();
  const args = ["-c", 'ulimit -f 64; exec "$@"', "sh", process.execPath, CLI, "deploy", "--app-dir", site.app];
  const { exitCode, stderr } = await execa("sh", args, { env: { HOME: site.home }, reject: false });
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining("no room on the disk")]);
  expectWhole(site);
  expect((await site.run("openclaw.mjs")).all).toBe("stock");
  expect(Object.keys(snapshot(site.app)).filter((name) => name.endsWith(".staged"))).toEqual([]);
});
