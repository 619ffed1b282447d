// `npm run test:servers` and `npm run bench:retry`: installs the servers, then runs its arguments as a command that
// has a throw-away home, none of the caller's keys, and only loopback in reach.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { execa } from "execa";
import { install } from "./install.ts";

const works = async (command, args) => !(await execa(command, args, { reject: false })).failed;

function skip(reason) {
  console.log(`Skipped: ${reason}`);
  process.exit(0);
}

/** Arguments for `unshare`. No server outlives the PID namespace, whose shell stays on to reap orphans. */
async function isolation() {
  const inside = ["sh", "-c", 'ip link set lo up && "$@"; exit $?', "isolated"];
  for (const asUser of [[], ["--map-root-user"]]) {
    const args = [...asUser, "--net", "--pid", "--fork", "--mount-proc", "--kill-child", ...inside];
    if (await works("unshare", [...args, "true"])) return args;
  }
  return skip("the servers run in namespaces of their own, which need Linux, unshare and ip.");
}

if (!(await works("micromamba", ["--version"]))) {
  skip("llama.cpp and Ollama are installed with micromamba, which is not on PATH.");
}
const isolated = await isolation();
const installed = await install();
const HOME = fs.mkdtempSync(path.join(os.tmpdir(), "guard-servers-"));
const { exitCode = 1 } = await execa("unshare", [...isolated, ...process.argv.slice(2)], {
  env: { PATH: process.env.PATH, HOME, ...installed },
  extendEnv: false,
  preferLocal: true,
  stdio: "inherit",
  reject: false,
});
fs.rmSync(HOME, { recursive: true, force: true });
process.exitCode = exitCode;
