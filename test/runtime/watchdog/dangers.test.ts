// The real gauges, with reserves so large that a small job reaches them.
import { spawnSync } from "node:child_process";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { writeFiles } from "../../support/folders.ts";
import { until, watchedInstall } from "../../support/watched.ts";

const hasNamespaces = process.getuid?.() === 0 && spawnSync("unshare", ["--mount", "true"]).status === 0;

/** A gateway whose workspace is a disk of 24 MB. */
async function onSmallDisk() {
  const install = watchedInstall({ watchdog: { diskFull: { freePercent: 30 } } });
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
