// Many of the agent's commands under a watchdog that is quick to kill, with a few among them that deserve it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { incidentFiles } from "../../src/store/incidents.ts";
import { MARK_VARIABLE } from "../../src/store/mark.ts";
import { privateOutput } from "../../src/store/output.ts";
import { NOTICE_START } from "../../src/truncate/notice.ts";
import { seq } from "../support/commands.ts";
import { check, checkEach, eventually, skip } from "./checks.ts";
import { checkGrowth, settledVitals } from "./growth.ts";
import { diceFor, inFlight, range } from "./load.ts";
import { flawOfExact, flawOfFlood, flawOfKill, spin } from "./results.ts";
import { CALM, deployStandIn, processes } from "./stand-in.ts";

const COMMANDS = 1000;
const AT_ONCE = 12;
const MOST_GROWTH_BYTES = 500_000;
const LOGS = { maxFileBytes: 1_000_000, maxTotalBytes: 8_000_000 };
const INCIDENTS = 2;
const SETTINGS = {
  caps: { logs: LOGS },
  watchdog: {
    sampleSeconds: 0.2,
    poisonPill: { seconds: 2, killAfterSeconds: 6 },
    incidents: { keep: INCIDENTS },
    redline: CALM,
  },
};
/** Long enough to be killed twice over. */
const BUSY = `${spin(6)}; echo lived`;
const LONGEST_FLOOD = seq(1, 300_000);

function flawOfLog(output, lines) {
  const file = output.match(/full at (.+?)\] \.\.\./)?.[1];
  if (!file) return "its notice names no log";
  const whole = LONGEST_FLOOD.slice(0, LONGEST_FLOOD.indexOf(`\n${lines}\n`) + `\n${lines}\n`.length);
  try {
    return fs.readFileSync(file, "utf8") !== whole.slice(0, LOGS.maxFileBytes) && "its log is not what it printed";
  } catch {
    // The quota has made room for later floods.
    return false;
  }
}

/** Each runs one command with `exec`, and returns its flaw. */
const ORDINARY = {
  async short(exec, { upTo }) {
    const [lines, status] = [upTo(150), upTo(4) - 1];
    const script = `seq 1 ${lines} >&${upTo(2)}; exit ${status}`;
    return flawOfExact(await exec({ script }), seq(1, lines), status);
  },
  slow: async (exec, { upTo }) =>
    flawOfExact(await exec({ script: `echo '["é",'; sleep ${upTo(600) / 1000}; echo 2]` }), '["é",\n2]\n'),
  detaching: async (exec) => flawOfExact(await exec({ script: "(sleep 1 &>/dev/null &); echo left" }), "left\n"),
  missing: async (exec) =>
    flawOfExact(await exec({ shell: "/no/such/shell", script: "", viaSupervisor: true }), "", -2),
  async flood(exec, { upTo }) {
    const lines = 5000 + upTo(295_000);
    const result = await exec({ script: `seq 1 ${lines}` });
    return flawOfFlood(result, lines) || flawOfLog(result.output, lines);
  },
  async binary(exec, { upTo }) {
    const { error, output, end } = await exec({ script: `head -c ${100_000 + upTo(2e6)} /dev/zero` });
    return error ?? ((end !== 0 || !output.includes(NOTICE_START) || output.length > 9000) && "it was not cut");
  },
  async cancelled(exec, { upTo }) {
    const { error, output, end } = await exec({ script: "exec seq 1 100000000", cancelAfterMs: upTo(100) });
    return error ?? ((end !== "SIGKILL" || output.length > 16_384) && `${output.length} characters, and ${end}`);
  },
};
const WEIGHTS = { short: 60, slow: 10, detaching: 5, missing: 3, flood: 15, binary: 4, cancelled: 3 };

async function strangerSpins() {
  const env = { OPENCLAW_SHELL: "exec", [MARK_VARIABLE]: "0123456789ab:other" };
  const [code, signal] = await once(spawn("/bin/bash", ["-c", spin(6)], { env, stdio: "ignore" }), "exit");
  return code !== 0 && `it ended with ${signal ?? code}`;
}

const lives = (script, how) => async (exec) => {
  const result = await exec({ script, ...how });
  return flawOfExact(
    { ...result, output: result.output.replace(/^\.+|\n\n\[LLM Stream Guard contained .*\n/g, "") },
    "lived\n",
  );
};

const LOOKALIKES = {
  "busy, with a dot of progress": lives(`while ((SECONDS < 6)); do ((++i % 2000)) || printf .; done; echo lived`),
  "quiet and idle": lives("sleep 6; echo lived"),
  "a silent computation": lives(`node -e 'for (const end = Date.now() + 5e3; Date.now() < end; );'; echo lived`),
  "on the heavy-work list": lives(`exec -a rustc bash -c '${BUSY}'`),
  spared: lives(`export LLM_STREAM_GUARD_SPARE=1; ${BUSY}`),
  "spared, in a child without the variable": lives(`export LLM_STREAM_GUARD_SPARE=1; env -i bash spin.sh; exit`),
  "the gateway's own child": lives(BUSY, { isOwn: true }),
  "another gateway's command": strangerSpins,
};
const SPINNERS = [spin(40), `sleep 40 & ${spin(40)}`, "exec awk 'BEGIN { while (++i < 1e9); }'"];

function sizesIn(folder) {
  const names = fs.existsSync(folder) ? fs.readdirSync(folder) : [];
  return names.map((name) => fs.statSync(path.join(folder, name), { throwIfNoEntry: false })?.size ?? 0);
}

function checkQuotas(standIn, peak) {
  const incidents = incidentFiles(path.join(standIn.state, "workspace")).length;
  const [total, file] = [peak.total, peak.file].map((bytes) => bytes.toLocaleString("en-US"));
  check(`quotas hold: the logs peak at ${total} bytes, the largest at ${file}, and ${incidents} incidents are kept`, [
    peak.total > LOGS.maxTotalBytes && `the quota is ${LOGS.maxTotalBytes}`,
    peak.total < LOGS.maxTotalBytes / 2 && "the quota was never near",
    peak.file !== LOGS.maxFileBytes && `a log's ceiling is ${LOGS.maxFileBytes}`,
    incidents > INCIDENTS && `${INCIDENTS} incidents may be kept`,
  ]);
}

export default async function soak(seed) {
  const standIn = await deployStandIn(SETTINGS);
  fs.writeFileSync(path.join(standIn.home, "spin.sh"), BUSY);
  const gateway = await standIn.start();
  const watchdog = await eventually(() => standIn.watchdogs()[0]);
  const canKill = process.platform === "linux";
  const rare = [
    ...Object.entries(LOOKALIKES).map(([name, run]) => ({ kind: "lookalike", name, run })),
    ...(canKill ? SPINNERS : []).map((script) => ({
      kind: "spinner",
      name: script,
      run: async (exec) => flawOfKill(await exec({ script })),
    })),
  ];
  const peak = { total: 0, file: 0 };

  async function one(index) {
    const dice = diceFor(seed, index);
    const name = dice.pick(WEIGHTS);
    const job = rare[index / (COMMANDS / 20)] ?? { kind: "ordinary", name, run: ORDINARY[name] };
    const exec = (how) => gateway.order("exec", { viaSupervisor: dice.upTo(2) === 1, ...how });
    const flaw = await job.run(exec, dice);
    const sizes = sizesIn(privateOutput(standIn.state).folder);
    peak.file = Math.max(peak.file, ...sizes);
    peak.total = Math.max(
      peak.total,
      sizes.reduce((sum, size) => sum + size, 0),
    );
    return { kind: job.kind, name: `command ${index} (${job.name})`, flaw };
  }

  const idle = await gateway.order("vitals");
  const results = await inFlight(AT_ONCE, range(0, COMMANDS / 2), one);
  const warm = await settledVitals(gateway, idle);
  results.push(...(await inFlight(AT_ONCE, range(COMMANDS / 2, COMMANDS), one)));
  const last = await settledVitals(gateway, idle);
  const of = (kind) => results.filter((result) => result.kind === kind);
  const kills = () =>
    standIn.events("runaway").filter(({ outcome }) => !["reported", "contained", "warned"].includes(outcome));
  await eventually(() => kills().length >= of("spinner").length);

  checkEach("commands give their output and status, floods cut and kept", of("ordinary"));
  checkEach("that look like runaways, and may not be killed, live", of("lookalike"));
  if (canKill) checkEach("spinners are killed, and their results say why", of("spinner"));
  else skip("spinners are killed", "only Linux shows the evidence");
  check("one watchdog ran throughout, and killed nothing else", [
    kills().length !== of("spinner").length && `it killed ${kills().map(({ program }) => program)}`,
    standIn
      .watchdogs()
      .map(({ pid }) => pid)
      .join() !== `${watchdog?.pid}` && "it is not the one that began",
    ...standIn.events("fault").map(({ part, cause }) => `${part} failed: ${cause}`),
  ]);
  const leftOver = () =>
    processes().filter(({ pid, ppid }) => [gateway.pid, watchdog?.pid].includes(ppid) && pid !== watchdog?.pid);
  await eventually(() => leftOver().length === 0, 5);
  check(
    "the gateway and the watchdog are left with no zombie and no other child",
    leftOver().map(({ command, isZombie }) => `${command}${isZombie ? ", a zombie" : ""}`),
  );
  checkQuotas(standIn, peak);
  checkGrowth({ idle, warm, last }, MOST_GROWTH_BYTES);
  check("the gateway ends cleanly, with nothing of the guard's on its stdout", [
    ...(await gateway.stop()),
    await standIn.remove(),
  ]);
}
