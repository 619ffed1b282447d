import { expect, test } from "vitest";
import { decide } from "../../../src/watchdog/decide.ts";
import { trackRunaways } from "../../../src/watchdog/runaways.ts";
import { agent, RULES, readings } from "../../support/samples.ts";

/** What a process is told over its readings, up to its kill, as "seconds rule reprieve". */
function fate(history, { process = {}, memory = 50, rules = {} } = {}) {
  const find = trackRunaways();
  const situation = { host: { memory, volumes: [] }, rules: { ...RULES, ...rules }, mode: "on" };
  const told = [];
  for (const usage of history) {
    const one = agent(7, 1, typeof process === "function" ? process(usage.at / 1000) : process);
    for (const finding of find([{ process: one, usage }], situation.rules)) {
      const what = `${finding.rule} ${decide(finding, situation)}`;
      if (!told.some((earlier) => earlier.endsWith(what))) told.push(`${usage.at / 1000} ${what}`);
      if (what.endsWith("kill")) return told;
    }
  }
  return told;
}

const writing = (s) => ({ writtenBytes: s, writes: s });

test.each([
  ["a silent spinner", () => ({})],
  ["one that gets a ninth of a core", () => ({ got: 0.11 })],
  [
    "one whose event loop wakes itself",
    (s) => ({ io: { readBytes: 2400 * s, writtenBytes: 2400 * s, writes: 300 * s } }),
  ],
  ["one that holds an idle socket", () => ({ io: { sockets: "socket:[1]" } })],
  ["one that spins in the kernel", (s) => ({ systemMs: 900 * s })],
  ["one whose collector naps while it has a whole core", (s) => ({ naps: 50 * s })],
])("%s is killed at the first sample past 15 s", (_, change) => {
  expect(fate(readings(60, change))).toEqual(["16 poison-pill kill"]);
});

test.each([
  ["at 95%", () => ({ cpu: 0.95 })],
  ["that prints a dot every 12 s", (s) => ({ io: writing(Math.floor(s / 12)) })],
  ["whose lines are as long as a wake-up", (s) => ({ io: { writtenBytes: 4 * s, writes: s / 2 } })],
  ["that reads", (s) => ({ io: { readBytes: 4096 * s } })],
  ["that copies", (s) => ({ io: { readBytes: 4096 * s, writtenBytes: 4096 * s, writes: s } })],
  ["that pages a mapped file in", (s) => ({ io: { diskBytes: 4096 * s } })],
  ["that is half idle on a crowded host", (s) => ({ cpu: 0.98, got: 0.05, naps: 8 * s })],
  ["that serves one connection after another", (s) => ({ io: { sockets: `socket:[${s}]` } })],
  ["that keeps a socket busy", (s) => ({ systemMs: 50 * s, io: { sockets: "socket:[1]" } })],
  ["that waits for a GPU", () => ({ io: { holdsGpu: true } })],
])("a busy process %s is no spinner", (_, change) => {
  expect(fate(readings(120, change))).toEqual([]);
});

test.each([
  ["in a line", (s) => 2 * s],
  ["in steps", (s) => 30 * Math.floor(s / 8)],
  ["under a collector's sawtooth", (s) => 3 * s + 5 * (s % 6)],
])("memory that grows %s is a leak, after 60 s", (_, mb) => {
  const [told] = fate(readings(70, (s) => ({ cpu: 0.4, mb: mb(s), io: writing(s) })));
  expect(told).toBe("60 memory-leak kill");
});

test.each([
  ["is large from the start", () => 4000, 1],
  ["jumps once", (s) => (s > 30 ? 2000 : 10), 1],
  ["loads for 48 s and levels off", (s) => 50 * Math.min(s, 48), 1],
  ["grows and is freed, over and over", (s) => 20 * (s % 26), 1],
  ["grows by 96 MB a minute", (s) => 1.6 * s, 1],
  ["grows in a process at 30% CPU", (s) => 10 * s, 0.3],
])("memory that %s is no leak", (_, mb, cpu) => {
  expect(fate(readings(300, (s) => ({ cpu, mb: mb(s), io: writing(s) })))).toEqual([]);
});

test("heavy work is reported once, and killed after ten minutes or when memory is at the redline", () => {
  const process = { heavy: "cc1*" };
  expect(fate(readings(700), { process })).toEqual(["16 poison-pill heavy-work", "600 poison-pill kill"]);
  expect(fate(readings(700), { process, memory: 90 })).toEqual(["16 poison-pill kill"]);
});

test("a sign of life starts heavy work's ten minutes again", () => {
  const history = readings(1000, (s) => ({ io: writing(Number(s >= 300)) }));
  expect(fate(history, { process: { heavy: "xz" } }).at(-1)).toBe("900 poison-pill kill");
});

test("what is spared, set to report or short of evidence is told once and never killed", () => {
  expect(fate(readings(700), { process: { spared: "asked" }, memory: 99 })).toEqual(["16 poison-pill asked"]);
  const rules = { poisonPill: { ...RULES.poisonPill, action: "report" } };
  expect(fate(readings(700), { rules })).toEqual(["16 poison-pill setting"]);
  expect(fate(readings(700, () => ({ io: null })))).toEqual(["16 poison-pill no-evidence"]);
  const mapping = readings(700, (s) => ({ cpu: 0.5, mb: 5 * s, countsMappedFiles: true }));
  expect(fate(mapping)).toEqual(["60 memory-leak no-evidence"]);
});

test("a reused PID inherits no evidence", () => {
  expect(fate(readings(60), { process: (s) => ({ start: s < 14 ? "a" : "b" }) })).toEqual(["30 poison-pill kill"]);
});

test("the time that a machine was paused is no evidence, and doesn't use up heavy work's ten minutes", () => {
  const paused = (from) => readings(1100).filter(({ at }) => at <= 1000 * from || at >= 1_000_000);
  expect(fate(paused(4))).toEqual(["1016 poison-pill kill"]);
  expect(fate(paused(30), { process: { heavy: "xz" } })).toEqual(["16 poison-pill heavy-work"]);
});
