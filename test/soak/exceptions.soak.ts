// Makes each of the guard's functions throw in turn, while the gateway does the work that calls it.
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { check, checkEach } from "./checks.ts";
import { diceFor } from "./load.ts";
import { sabotage } from "./sabotage.ts";
import { deployStandIn } from "./stand-in.ts";
import { DIALECTS, startTraffic } from "./traffic.ts";
import { flawsOfWork, jobsFor } from "./work.ts";

/** A failure may leave a timer behind. That for a held call is the longest, at 20 s. */
const TIMERS_MS = 21_000;

const matcher = (names) => (name) =>
  Object.entries(names).some(([file, list]) =>
    list === "*" ? name.startsWith(file) : list.split(" ").some((one) => name === `${file} ${one}()`),
  );

/** What catches the others' exceptions. */
const isNet = matcher({
  "runtime/context/faults.ts": "*",
  "src/turn/guard.ts": "failOpen fault",
  "src/transport/fetch/stream.ts": "cut finish",
  "runtime/gateway/commands/commands.ts": "hold end endOutput started exited",
  "runtime/gateway/commands/output.ts": "end relayed",
});

/** What only hands a stream's bytes on, with nothing to fall back to. That stream fails, and nothing else may. */
const isPipe = matcher({
  "src/transport/fetch/fetch.ts": "guardedFetch askModel",
  "src/transport/fetch/call.ts": "dialectFor",
  "src/transport/fetch/stream.ts": "read openReader onChunk",
  "src/transport/fetch/attempt.ts": "push end take forward",
  "src/transport/fetch/frames.ts": "push append drain",
  "src/transport/fetch/hold.ts": "release take",
  "src/transport/fetch/body.ts": "*",
});

const LAYERS = {
  "a healthy stream and its request": DIALECTS.map((dialect) => ["healthy", dialect]),
  "a looping stream": DIALECTS.map((dialect) => ["looping", dialect]),
  "a command": ["short", "flood"].flatMap((job) => [false, true].map((viaSupervisor) => [job, viaSupervisor])),
};

export default async function soak(seed) {
  const standIn = await deployStandIn({ watchdog: { mode: "off" } });
  sabotage(path.join(standIn.runtime, "layers.cjs"));
  const source = await startTraffic();
  const gateway = await standIn.start();
  const pipes = new Set();
  let count = 0;

  async function run([job, how], target) {
    await gateway.order("sabotage", target);
    const { flaw } = await jobsFor(source, gateway)[job](how);
    const tally = await gateway.order("sabotage");
    return { ...tally, flaw };
  }

  await flawsOfWork(source, gateway);
  for (const [layer, jobs] of Object.entries(LAYERS)) {
    const callers = new Map();
    for (const job of jobs) {
      for (const [name, calls] of Object.entries((await run(job)).calls ?? {})) {
        if (!isNet(name)) callers.set(name, [...(callers.get(name) ?? []), { job, calls }]);
      }
    }
    const results = [];
    for (const [name, choices] of callers) {
      if (gateway.end !== undefined) break;
      const { upTo } = diceFor(seed, count++);
      const { job, calls } = choices[upTo(choices.length) - 1];
      const from = upTo(calls);
      const { flaw, throws } = await run(job, { name, from });
      const label = `${name} from call ${from}, ${job.join(" ")}`;
      if (flaw === "Error: sabotage" && isPipe(name)) pipes.add(name);
      else if (flaw || throws > 0) results.push({ name: label, flaw });
    }
    checkEach(`functions throw in turn, and ${layer} goes on`, results);
  }
  await sleep(TIMERS_MS);
  check(
    `${pipes.size} that carry the bytes fail their own stream only: the guard still works, and the gateway ends cleanly`,
    [...(await flawsOfWork(source, gateway, { isGuarded: true })), ...(await gateway.stop()), await standIn.remove()],
  );
  source.stop();
}
