// The freeze experiment on a simulated host, whose clock moves only while the watchdog sleeps.
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { watchDangers } from "../../../runtime/watchdog/dangers.ts";
import { MB, NO_USAGE } from "../../../src/watchdog/sample.ts";
import { agent, NO_IO, RULES } from "../../support/samples.ts";

const world = vi.hoisted(() => ({}));
vi.mock("node:timers/promises", () => ({ setTimeout: async (ms) => world.pass(ms) }));
vi.mock("../../../runtime/watchdog/freezer.ts", () => ({ createFreezer: () => world.freezer }));
vi.mock("../../../runtime/watchdog/redlines.ts", () => ({ watchShortages: () => () => world.shortages++ }));

const [MEMORY, DISK] = ["out-of-memory", "disk-full"];
const TICK_MS = 5;

/**
 * Runs actors on a host of 1000 MB, whose reserve is 50 MB. An actor takes `rate` MB a second, in one piece `everyMs`,
 * from `fromMs` on, up to `mb`. One with a `name` is the agent's, and its counters show `decoy` MB a second more than
 * it takes. Every sleep of the watchdog's is up to `lateMs` late, as on a busy host.
 */
async function simulate(rule, actors, { free = 400, lateMs = 0, seconds = 60 } = {}) {
  const all = actors.map((actor, i) => ({ everyMs: TICK_MS, fromMs: 0, mb: 1e9, rate: 0, ...actor, pid: 2 + i }));
  for (const actor of all) Object.assign(actor, { ranMs: 0, frozenMs: 0, took: 0, counted: 0 });
  let [now, least, seed] = [0, free, 1];
  const clock = vi.spyOn(performance, "now").mockImplementation(() => now);
  const wallClock = vi.spyOn(Date, "now").mockImplementation(() => now);
  const alive = () => all.filter(({ name, isKilled }) => name && !isKilled);
  const left = () => free - all.reduce((sum, each) => sum + (each.isKilled && rule === MEMORY ? 0 : each.took), 0);
  function tick(actor) {
    if (actor.isFrozen) actor.frozenMs += TICK_MS;
    if (actor.isFrozen || actor.isKilled || now < actor.fromMs || actor.pauses?.(all)) return;
    actor.ranMs += TICK_MS;
    const due = Math.min(actor.mb, (Math.floor(actor.ranMs / actor.everyMs) * actor.everyMs * actor.rate) / 1000);
    actor.took += Math.min(due - actor.took, left());
    actor.counted = actor.took + ((actor.decoy ?? 0) * actor.ranMs) / 1000;
  }
  world.pass = (ms) => {
    seed = (seed * 16_807) % 2_147_483_647;
    for (const end = now + ms + (seed % (lateMs + 1)); now < end; now += TICK_MS) {
      all.forEach(tick);
      least = Math.min(least, left());
    }
  };
  world.shortages = 0;
  world.freezer = {
    hasFailsafe: () => true,
    freeze: async (list) => list().forEach(({ pid }) => void Object.assign(all[pid - 2], { isFrozen: true })),
    thaw: () => all.forEach((actor) => void Object.assign(actor, { isFrozen: false })),
  };
  const processOf = ({ pid, name, spared }) => agent(pid, 1, { commandId: name, spared, startedAt: 0 });
  const gauges = () => [{ rule, free: left() * MB, total: 1000 * MB, device: 1 }];
  function sample() {
    const measured = alive().map((actor) => {
      const io = { ...NO_IO, writtenBytes: actor.counted * MB };
      return { process: processOf(actor), usage: { ...NO_USAGE, at: now, rssBytes: actor.counted * MB, io } };
    });
    return { at: now, gauges: gauges(), measured, commands: alive().map(({ name }) => ({ id: name })) };
  }
  const reported = new Set();
  const actions = {
    mayKill: ({ process }) => !process.spared,
    async take(findings) {
      for (const { pid, spared, commandId } of findings.map(({ process }) => process)) {
        if (spared) reported.add(commandId);
        else Object.assign(all[pid - 2], { isKilled: true, leftAtKill: left() });
      }
    },
  };
  const sampler = { sample, gauges, processes: () => alive().map(processOf) };
  const dangers = watchDangers({ sampler, rules: () => RULES }, actions);
  for (let dueAt = 0; now < 1000 * seconds; ) {
    if (now >= dueAt) dueAt = (dangers.onSample(sample()) ?? now) + 2000;
    world.pass(Math.max(1, Math.min(await dangers.checkMargins(), dueAt - now)));
  }
  for (const each of [clock, wallClock]) each.mockRestore();
  const killed = all.filter(({ isKilled }) => isKilled).map(({ name }) => name);
  return { all, killed, least, reported: [...reported], shortages: world.shortages };
}

const between = (min, max) => fc.integer({ min, max });
const holds = (...args) => fc.assert(fc.asyncProperty(...args), { numRuns: Number(process.env.RUNS ?? 40), seed: 22 });
const crowd = (count, more) => Array.from({ length: count }, (_, i) => ({ name: `job${i}`, ...more }));

describe.each([MEMORY, DISK])("%s", (rule) => {
  test("a runaway is killed at the reserve and no sooner, also on a busy host", () =>
    holds(between(8, 200), between(1, 40), between(0, 60), async (rate, ticks, lateMs) => {
      const { killed, least, all } = await simulate(
        rule,
        [{ name: "job", rate, everyMs: Math.min(ticks * TICK_MS, 1e4 / rate) }],
        { lateMs },
      );
      expect([killed, least > 0, all[0].leftAtKill <= 50]).toEqual([["job"], true, true]);
    }));

  test("a crowd never uses it all up", () =>
    holds(between(3, 12), between(3, 10), between(0, 60), async (count, rate, lateMs) => {
      expect((await simulate(rule, crowd(count, { rate, everyMs: 100 }), { lateMs })).least).toBeGreaterThan(0);
    }));

  test("work that fits finishes, and is frozen for at most a tenth of its time", () =>
    holds(between(1, 5), between(6, 60), between(300, 349), async (count, rate, mb) => {
      const { killed, all } = await simulate(rule, crowd(count, { rate: rate / count, mb: mb / count }));
      expect([killed, all[0].frozenMs <= (100 * mb) / rate]).toEqual([[], true]);
    }));

  test("a spared cause is reported and never frozen, and nothing is killed in its place", async () => {
    const actors = [
      { name: "spared", spared: "asked", rate: 20 },
      { name: "small", rate: 3 },
    ];
    const { killed, reported, all } = await simulate(rule, actors);
    expect([killed, reported, all[0].frozenMs]).toEqual([[], ["spared"], 0]);
  });

  test("a small job on a host that others have filled is left alone", async () => {
    const actors = [
      { rate: 50, mb: 370 },
      { name: "job", rate: 1, mb: 10, fromMs: 10_000 },
    ];
    expect(await simulate(rule, actors)).toMatchObject({ killed: [], least: 20 });
  });

  test("a runaway is still caught after a healthy job has been cleared, or has been killed before it", async () => {
    const actors = [
      { rate: 40, mb: 355 },
      { name: "decoy", decoy: rule === DISK ? 40 : 0 },
      { name: "job", rate: 5, fromMs: 15_000 },
    ];
    const { killed, least } = await simulate(
      rule,
      actors.map((each) => (each.decoy ? { ...each, pauses: (all) => all[2].took > 0 } : each)),
    );
    expect([killed, least > 0]).toEqual([["job"], true]);
  });
});

test("of five jobs that would fit without one, only the largest is killed", async () => {
  const jobs = crowd(5, { rate: 7, mb: 190 }).map((job, i) => ({ ...job, fromMs: 1000 * i }));
  expect((await simulate(MEMORY, jobs, { free: 900 })).killed).toEqual(["job0"]);
});

describe("a job whose counters mislead, while another program fills the disk,", () => {
  test("is never killed, though the other writes in bursts and the host is busy, and the owner is told", () =>
    holds(between(7, 40), between(1, 500), between(5, 30), between(0, 300), async (rate, ticks, tenths, lateMs) => {
      const actors = [
        { rate, everyMs: ticks * TICK_MS, mb: 398 },
        { name: "job", decoy: (rate * tenths) / 10, rate: 0.01 },
      ];
      const { killed, shortages, all } = await simulate(DISK, actors, { lateMs });
      expect([killed, shortages > 0, all[1].frozenMs <= 6000]).toEqual([[], true, true]);
    }));

  test("is not killed because the other stops just as it is frozen", async () => {
    const other = { rate: 20, pauses: ([, job]) => job.frozenMs > 0 };
    const { killed, all } = await simulate(DISK, [other, { name: "job", decoy: 20, rate: 1, mb: 25 }], { free: 100 });
    expect([killed, all[1].frozenMs > 0]).toEqual([[], true]);
  });

  test("is not killed because the other happens to pause for its first freeze", async () => {
    const other = { rate: 20, mb: 395, pauses: ([, job]) => job.isFrozen && job.frozenMs < 500 };
    expect((await simulate(DISK, [other, { name: "job", decoy: 20 }])).killed).toEqual([]);
  });
});
