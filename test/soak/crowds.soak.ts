// Crowds of the agent's commands on a small disk, beside other writers, under a watchdog that is sometimes killed.
import { spawnSync } from "node:child_process";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { readStat } from "../../src/system/proc.ts";
import { runningProcesses } from "../../src/system/table.ts";
import { treesOf } from "../../src/watchdog/victims.ts";
import { check, checkEach, eventually, skip } from "./checks.ts";
import { diceFor, range } from "./load.ts";
import { CALM, deployStandIn } from "./stand-in.ts";

const DISK_MB = 32;
const RESERVE_MB = 8;
const ROUNDS = 8;
const SETTINGS = {
  watchdog: { sampleSeconds: 0.5, diskFull: { freePercent: (100 * RESERVE_MB) / DISK_MB }, redline: CALM },
};
const MOUNT = `mkdir -p "$0" && mount -t tmpfs -o size=${DISK_MB}m tmpfs "$0" && exec "$@"`;

/** Prints `mb` at `rate` MB a second. */
const printer = (mb, rate) =>
  `for ((i = 0; i < ${Math.floor((10 * mb) / rate)}; i++)); do head -c ${Math.floor((rate * 2 ** 20) / 10)} /dev/zero || exit; sleep 0.1; done`;

export default async function soak(seed) {
  if (spawnSync("unshare", ["-Urm", "mount", "-t", "tmpfs", "tmpfs", import.meta.dirname]).status !== 0)
    return skip("crowds fill a disk", "this system gives no private mount");
  const standIn = await deployStandIn(SETTINGS);
  const disk = path.join(standIn.state, "workspace");
  const gateway = await standIn.start({ wrapper: ["unshare", "-Urm", "sh", "-c", MOUNT, disk] });
  const exec = (script, how) => gateway.order("exec", { script: `cd '${disk}'; ${script}`, ...how });
  const frozen = () =>
    treesOf(({ pid }) => pid === gateway.pid, runningProcesses()).filter(
      ({ pid }) => readStat(`/proc/${pid}`)?.state === "T",
    );
  const results = { healthy: [], crowds: [], crashes: [] };
  let thaws = 0;

  /** Runs a command that counts how often it is thawed. */
  async function job(script) {
    const result = await exec(`trap 'echo thawed >&2' CONT; ${script}`);
    thaws += result.output.split("thawed").length - 1;
    return result;
  }
  async function healthy(name, script) {
    const { error, end, output } = await job(script);
    results.healthy.push({ name, flaw: error ?? (end !== 0 && `it ended with ${end}: ${output}`) });
  }
  const writers = (count, mb, rate) => range(0, count).map((i) => `${printer(mb / count, rate / count)} >file${i}`);

  const SCENES = {
    fits: (name, count, rate) =>
      Promise.all(writers(count, DISK_MB - RESERVE_MB - 1, rate).map((each) => healthy(name, each))),
    async overflows(name, count, rate) {
      const ends = await Promise.all(writers(count, 2 * DISK_MB, rate).map(job));
      const isStopped = ({ end, output }) => end === "SIGKILL" && output.includes("rule disk-full");
      const odd = ends.find((each) => each.end !== 0 && !isStopped(each));
      const flaw = odd ? `one ended with ${odd.end}: ${odd.output}` : !ends.some(isStopped) && "none was killed";
      results.crowds.push({ name, flaw });
    },
    /** The agent's writers print to /dev/null, so their counters mislead. */
    "others fill it": (name, count, rate) =>
      Promise.all([
        exec(`${printer(DISK_MB - 2, rate)} >download`, { isOwn: true }),
        ...range(0, count).map(() => healthy(name, `${printer(DISK_MB / count, rate / count)} >/dev/null`)),
      ]),
    async "the watchdog is killed"(name, count, rate) {
      const [{ pid }] = standIn.watchdogs();
      const ends = Promise.all(writers(count, DISK_MB - 2, rate).map(job));
      const deadline = performance.now() + 30_000;
      while (frozen().length === 0 && performance.now() < deadline) await sleep(10);
      process.kill(pid, "SIGKILL");
      const wasFrozen = performance.now() < deadline;
      const flaw = (await ends).find(({ error }) => error)?.error ?? (!wasFrozen && "nothing was frozen");
      results.crashes.push({ name, flaw });
    },
  };

  const leftFrozen = [];
  for (const round of range(0, ROUNDS)) {
    const [scene, run] = Object.entries(SCENES)[round % 4];
    const { upTo } = diceFor(seed, round);
    const [count, rate] = [2 + upTo(3), 2 + upTo(3)];
    const name = `round ${round} (${scene}: ${count} jobs, ${rate} MB/s)`;
    await eventually(() => standIn.watchdogs()[0]);
    await sleep(2000);
    await Promise.all([
      run(name, count, rate),
      healthy(`${name}, a checksum`, `set -o pipefail; ${printer(16, 2)} | cksum`),
      healthy(`${name}, a small log`, `${printer(0.08, 0.01)} >small`),
    ]);
    if (!(await eventually(() => frozen().length === 0, 3))) leftFrozen.push(name);
    await exec("rm -rf ./*", { isOwn: true });
  }

  checkEach("jobs that fit, or are not the cause, run to their end", results.healthy);
  checkEach("crowds that don't fit are stopped before the disk is full", results.crowds);
  checkEach("crowds go on when the watchdog is killed during their freeze", results.crashes);
  check(`nothing is left frozen, after ${thaws} thaws`, [thaws === 0 && "nothing was frozen", ...leftFrozen]);
  check("the owner is told when others fill the disk, and nothing fails", [
    standIn.events("shortage").length === 0 && "there was no shortage event",
    ...standIn
      .events("fault")
      .flatMap(({ part, cause }) => (part === "the watchdog" ? [] : `${part} failed: ${cause}`)),
  ]);
  check("the gateway ends cleanly", [...(await gateway.stop()), await standIn.remove()]);
}
