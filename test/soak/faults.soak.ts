// A stand-in gateway for each thing that can go wrong around the guard. Its work must go on every time.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { storePath } from "../../src/store/folder.ts";
import { settingsFile } from "../../src/store/settings.ts";
import { liveWatchdog } from "../../src/store/watchdog-record.ts";
import { check, eventually, skip } from "./checks.ts";
import { diceFor, inFlight, range } from "./load.ts";
import { flawOfExact, flawOfKill, spin } from "./results.ts";
import { sabotage } from "./sabotage.ts";
import { CALM, deployStandIn } from "./stand-in.ts";
import { startTraffic } from "./traffic.ts";
import { flawsOfWork } from "./work.ts";

const SETTINGS = {
  watchdog: { sampleSeconds: 0.1, poisonPill: { seconds: 0.5 }, redline: CALM },
  alert: { command: ["true"] },
};
const AT_ONCE = 2;
const NOBODY = 65_534;

/** Root may write anywhere, so it runs the gateway as nobody. */
function unwritable({ home, state }) {
  const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  spawnSync("chmod", ["-R", "a+rX", home]);
  fs.chmodSync(state, 0o555);
  const canRun = spawnSync(process.execPath, ["-e", "fs.readdirSync('.')"], { ...user, cwd: home }).status === 0;
  return canRun ? user : { lack: "no user without root's rights can run Node here" };
}

/** Moves the state folder onto a small tmpfs that only the gateway sees. */
function onSmallDisk({ home, state }, then = "") {
  const mount = `cp -a "$0" "$HOME/was" && mount -t tmpfs -o size=4m tmpfs "$0" && cp -a "$HOME/was/." "$0"`;
  const wrapper = ["unshare", "-Urm", "sh", "-c", `${mount} && { ${then} exec "$@"; }`, state];
  const canMount = spawnSync("unshare", ["-Urm", "mount", "-t", "tmpfs", "tmpfs", home]).status === 0;
  return canMount ? { wrapper } : { lack: "this system gives no private mount" };
}
const FILL = `cat /dev/zero >"$HOME/.openclaw/filling" 2>/dev/null;`;

const DAMAGE = {
  "random bytes": (file, { upTo }) => fs.writeFileSync(file, Buffer.from(range(0, 300).map(() => upTo(256) - 1))),
  "empty files": (file) => fs.writeFileSync(file, ""),
  "records without their fields": (file) => fs.writeFileSync(file, '{"version":1,"pid":4194000,"startedAt":1}'),
  "records of the wrong types": (file) =>
    fs.writeFileSync(
      file,
      '{"version":1,"pid":"x","start":[],"startedAt":1,"runtime":7,"times":{},"at":{},"handler":3}',
    ),
  folders(file) {
    fs.rmSync(file, { force: true });
    fs.mkdirSync(file);
  },
};

/** One of each kind that the store has, and whatever the last gateway left. */
function damageState(state, damage, dice) {
  const names = ["audit.jsonl", "watchdog.json", "crash-loop.json", "handler.json", "alerts/loop.json"];
  const dated = ["gateways/4194000.json", "runs/1-4194000.running.json", "handler-calls/1-1-1.json"];
  for (const name of [...names, ...dated, "kill-notes/0.json", "output/exec-0000000000000000.log"]) {
    fs.mkdirSync(path.dirname(storePath(state, name)), { recursive: true });
    damage(storePath(state, name), dice);
  }
}

async function killWatchdog({ state }) {
  const { pid } = await eventually(() => liveWatchdog(state));
  process.kill(pid, "SIGKILL");
}

const inBundle = (name, target) => (standIn) => sabotage(path.join(standIn.runtime, name), { name: target });
const tear = (file) => fs.writeFileSync(file, fs.readFileSync(file, "utf8").replace(/(\nfunction \w+\().*/s, "$1"));
const removeRuntime = ({ runtime }) => fs.rmSync(runtime, { recursive: true });

/**
 * `before` may return options for the start, or what this system lacks. `during` comes after the start.
 * What must still hold: `cuts` of loops and floods, `kills` of a spinner, and a warning that `says` so.
 */
const FAULTS = {
  "nothing is wrong": { cuts: true, kills: true, isSilent: true },
  "the state folder can't be written": { before: unwritable, cuts: true, kills: true, says: /EACCES/ },
  "the state folder is full from the start": {
    before: (standIn) => onSmallDisk(standIn, FILL),
    cuts: true,
    kills: true,
    says: /redline: the disk/,
  },
  "the state folder fills up": {
    before: (standIn) => onSmallDisk(standIn),
    during: (_, gateway) => gateway.order("exec", { script: `sleep 1; ${FILL}`, isOwn: true }),
    cuts: true,
    kills: true,
    says: /ENOSPC/,
  },
  "the store is a file": {
    before: ({ state }) => {
      fs.rmSync(storePath(state), { recursive: true, force: true });
      fs.writeFileSync(storePath(state), "");
    },
    cuts: true,
    kills: true,
    says: /EEXIST|ENOTDIR/,
  },
  "the settings are random bytes": {
    before: ({ state }, dice) => DAMAGE["random bytes"](settingsFile(state), dice),
    cuts: false,
    says: /llm-stream-guard\.json, line/,
  },
  "the settings are a folder": {
    before: ({ state }) => DAMAGE.folders(settingsFile(state)),
    cuts: false,
    says: /must be a file/,
  },
  "the settings misspell a wish to be left alone": {
    before: ({ state }) => {
      const watchdog = { ...SETTINGS.watchdog, mode: "obsreve" };
      fs.writeFileSync(settingsFile(state), JSON.stringify({ watchdog, caps: { exec: { bytes: -1 } } }));
    },
    cuts: false,
    kills: false,
    says: /must be/,
  },
  "the gateway's own config is torn": {
    before: ({ state }) => fs.writeFileSync(path.join(state, "openclaw.json"), '{ "agents": { "defau'),
    cuts: true,
    kills: true,
  },
  ...Object.fromEntries(
    Object.entries(DAMAGE).map(([name, damage]) => [
      `the state files are ${name}`,
      { before: ({ state }, dice) => damageState(state, damage, dice), cuts: true, kills: true },
    ]),
  ),
  "the state files are spoilt under a running watchdog": {
    async during({ state }, _, dice) {
      await eventually(() => liveWatchdog(state));
      damageState(state, DAMAGE["random bytes"], dice);
      await eventually(() => liveWatchdog(state));
    },
    cuts: true,
    kills: true,
  },
  "the runtime is deleted before the start": { before: removeRuntime, cuts: false, says: /not loaded/ },
  "the runtime is deleted while it runs": { during: removeRuntime, cuts: false, says: /switched off/ },
  ...Object.fromEntries(
    ["preload", "layers", "watchdog"].map((name) => [
      `${name}.cjs is torn`,
      {
        before: ({ runtime }) => tear(path.join(runtime, `${name}.cjs`)),
        cuts: name === "watchdog",
        says: /not loaded|failed|watchdog ended/,
      },
    ]),
  ),
  "the watchdog is killed": {
    during: killWatchdog,
    cuts: true,
    kills: true,
    says: /watchdog ended \(SIGKILL\)/,
  },
  "every patch throws": { before: inBundle("preload.cjs", "runtime/patches/"), cuts: false, says: /sabotage/ },
  "the start-up throws": {
    before: inBundle("layers.cjs", "runtime/gateway/life/life.ts begin"),
    cuts: true,
    says: /sabotage/,
  },
  "the settings' reader throws": { before: inBundle("layers.cjs", "src/settings/parse"), cuts: true, says: /sabotage/ },
  "the exit hook throws": { before: inBundle("layers.cjs", "runtime/gateway/life/ending.ts"), cuts: true, kills: true },
  ...Object.fromEntries(
    [
      ["sampler", "runtime/watchdog/linux.ts list", false],
      ["spinner rule", "src/watchdog/poison-pill.ts", false],
      ["crash rule", "src/watchdog/crash-loop.ts", true],
      ["incident", "src/watchdog/incident.ts renderIncident", true],
    ].map(([name, target, kills]) => [
      `the watchdog's ${name} throws`,
      { before: inBundle("watchdog.cjs", target), cuts: true, kills, says: /sabotage/, needsLinux: true },
    ]),
  ),
};

async function flawOfSpinner(gateway, kills) {
  if (kills === undefined || process.platform !== "linux") return false;
  const result = await gateway.order("exec", { script: spin(kills ? 20 : 3) });
  const flaw = kills ? flawOfKill(result) : flawOfExact(result, "");
  return flaw && `a spinner was to ${kills ? "be killed" : "live"}: ${flaw}`;
}

async function suffer(name, { before, during, cuts, kills, says, isSilent, needsLinux }, source, dice) {
  if (needsLinux && process.platform !== "linux") return skip(name, "it needs Linux");
  const standIn = await deployStandIn(SETTINGS);
  const { lack, ...options } = before?.(standIn, dice) ?? {};
  if (lack) return standIn.remove().then(() => skip(name, lack));
  const gateway = await standIn.start(options);
  await during?.(standIn, gateway, dice);
  const flaws = [...(await flawsOfWork(source, gateway, { isGuarded: cuts })), await flawOfSpinner(gateway, kills)];
  if (says && !(await eventually(() => says.test(gateway.stderr), 10))) flaws.push(`no warning matches ${says}`);
  flaws.push(...(await gateway.stop()));
  const warnings = gateway.stderr.split("\n").filter((line) => line && !line.includes("It was killed"));
  flaws.push(
    ...warnings.map((line, at) => (isSilent || warnings.indexOf(line) < at) && `one warning too many: ${line}`),
  );
  fs.chmodSync(standIn.state, 0o755);
  check(name, [...flaws, await standIn.remove()]);
}

export default async function soak(seed) {
  const source = await startTraffic();
  await inFlight(AT_ONCE, [...Object.entries(FAULTS).entries()], ([index, [name, fault]]) =>
    suffer(name, fault, source, diceFor(seed, index)),
  );
  source.stop();
}
