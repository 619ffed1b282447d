// `npm run test:gateway [FILTER...]`: installs a real OpenClaw and its Node into a cache, then runs these tests.
// GUARD_TEST_RELEASE names the release, or several with commas between them.
import { execa } from "execa";
import { LATEST_KNOWN } from "../../src/openclaw/releases.ts";
import { installRelease, versionOf } from "./release.ts";
import { installClients } from "./routes/clients.ts";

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

async function passesOn(version, prefix, filters) {
  const [{ node, app }, clients] = await Promise.all([installRelease(version), installClients()]);
  const [command, ...args] = [...prefix, "vitest", "run", "--config", "test/gateway/vitest.config.ts", ...filters];
  const env = { GUARD_TEST_NODE: node, GUARD_TEST_APP: app, GUARD_TEST_ISOLATED: prefix.length > 0 ? "1" : "" };
  env.GUARD_TEST_CLIENTS = clients;
  return !(await execa(command, args, { env, preferLocal: true, stdio: "inherit", reject: false })).failed;
}

const releases = (process.env.GUARD_TEST_RELEASE || LATEST_KNOWN).split(/[\s,]+/).filter(Boolean);
const prefix = await isolation();
const outcomes = [];
for (const release of releases) {
  try {
    const version = await versionOf(release);
    console.log(`OpenClaw ${version}`);
    outcomes.push([version, (await passesOn(version, prefix, process.argv.slice(2))) ? "passed" : "FAILED"]);
  } catch (error) {
    outcomes.push([release, `NOT INSTALLED: ${error.shortMessage ?? error.message}`]);
  }
}
for (const [release, outcome] of outcomes) console.log(`${release.padEnd(12)} ${outcome}`);
process.exitCode = outcomes.length > 0 && outcomes.every(([, outcome]) => outcome === "passed") ? 0 : 1;
