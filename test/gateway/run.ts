// `npm run test:gateway [FILTER...]`: installs a real OpenClaw and its Node into a cache, then runs these tests.
import { execa } from "execa";
import { installRelease } from "./release.ts";

/** A command prefix that leaves only loopback and its own processes in reach, or none where that isn't allowed. */
async function isolation() {
  // The shell stays on as PID 1, to reap orphans.
  const inside = ["sh", "-c", 'ip link set lo up && "$@"; exit $?', "isolated"];
  for (const asUser of [[], ["--map-root-user"]]) {
    const prefix = ["unshare", ...asUser, "--net", "--pid", "--fork", "--mount-proc", "--kill-child", ...inside];
    if (!(await execa(prefix[0], [...prefix.slice(1), "true"], { reject: false })).failed) return prefix;
  }
  console.log("No namespaces here (they need Linux, unshare and ip): the gateway's other requests go to a dead proxy.");
  return [];
}

const { node, app } = await installRelease();
const prefix = await isolation();
const [command, ...args] = [
  ...prefix,
  "vitest",
  "run",
  "--config",
  "test/gateway/vitest.config.ts",
  ...process.argv.slice(2),
];
const env = { GUARD_TEST_NODE: node, GUARD_TEST_APP: app, GUARD_TEST_ISOLATED: prefix.length > 0 ? "1" : "" };
const { exitCode = 1 } = await execa(command, args, { env, preferLocal: true, stdio: "inherit", reject: false });
process.exitCode = exitCode;
