// The watchdog's own rounds over a made-up host of 500 processes, where the agent's come and go, spin and leak.
// It prints its RSS in bytes after every 10,000 samples.

import { createRounds } from "../../../runtime/watchdog/rounds.ts";
import { createWatchdog } from "../../../runtime/watchdog/watchdog.ts";
import { stateIdOf } from "../../../src/store/mark.ts";
import { NO_IO } from "../../support/samples.ts";

const [state, samples] = process.argv.slice(2);
const stateId = stateIdOf(state);
const all = new Map();
const born = new Map();
let sample = 0;

function add(pid, mark) {
  // No real process has such a start, so none can be signalled.
  all.set(pid, { pid, ppid: 1, start: `simulated ${sample}`, name: `job${pid}`, mark, hasSpareVariable: false });
}
for (let pid = 2; pid < 502; pid++) add(pid);

const system = {
  list() {
    sample++;
    if (sample % 5 > 0) return all;
    add(1000 + sample, { stateId, commandId: `c${sample}` });
    born.set(1000 + sample, sample);
    for (const map of [all, born]) map.delete(1000 + sample - 50);
    return all;
  },
  isRunning: () => true,
  argvOf: ({ name }) => ["node", `${name}.js`],
  usageOf(pid) {
    const age = sample - born.get(pid);
    const demandMs = age * (pid % 500 === 0 ? 2000 : 800);
    const io = { ...NO_IO };
    return {
      at: sample * 2000,
      cpuMs: demandMs,
      demandMs,
      systemMs: 0,
      childCpuMs: 0,
      sleeps: 0,
      threads: 1,
      rssBytes: pid % 505 ? 0 : age * 1e7,
      io,
    };
  },
  cpuTimes: () => ({ busy: sample, total: 2 * sample }),
  memory: () => ({ percent: 50, free: 8e9, total: 16e9 }),
  tasks: () => ({ free: 9000, total: 10_000 }),
  threadsOf: () => [],
  usageOfAll: () => [],
};

(async () => {
  const { round } = createRounds(createWatchdog(state, "", system));
  while (sample < Number(samples)) {
    round();
    await new Promise(setImmediate);
    if (sample % 10_000 === 0) console.log(process.memoryUsage.rss());
  }
})();
