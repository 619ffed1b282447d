import { describe, expect, test } from "vitest";
import { assess, fewestToKill } from "../../../src/watchdog/cause.ts";
import { decide } from "../../../src/watchdog/decide.ts";
import { MB } from "../../../src/watchdog/sample.ts";
import { withStep } from "../../../src/watchdog/steps.ts";
import { agent, RULES, readings } from "../../support/samples.ts";

const [MEMORY, DISK, TASKS] = ["out-of-memory", "disk-full", "process-limit"];

/** Each state is [free, members], a second apart, and a member is [process, what it has]. */
function suspectsOf(rule, ...states) {
  const samples = states.map(([free, members], i) => ({
    at: 1000 * i,
    gauges: [{ rule, free: rule === TASKS ? free : free * MB, total: 1e9, device: 1 }],
    measured: members.map(([process, more]) => ({ process, usage: readings(0, () => more)[0] })),
  }));
  const [gauge] = samples[1].gauges;
  return { gauge, ...assess(gauge, withStep([], gauge, ...samples), samples) };
}

/** Gives "pid decision" for each victim, and "all" where the whole command goes. */
function victims(...args) {
  const { suspects, gauge } = suspectsOf(...args);
  return fewestToKill(suspects, gauge).map((each) => {
    const decision = decide(each, { host: {}, rules: RULES, mode: "on" });
    return `${each.process.pid} ${decision}${each.danger.takesCommand ? " all" : ""}`;
  });
}

describe("memory", () => {
  const jobs = (...sizes) => sizes.map((mb, i) => [agent(2 + i, 1, { commandId: `c${i}` }), { mb }]);

  test("a fast grower goes before a larger, slower one", () => {
    expect(victims(MEMORY, [200, jobs(5000, 900)], [80, jobs(5020, 1000)])).toEqual(["3 kill"]);
  });

  test("of a crowd, the largest goes alone if that frees enough", () => {
    expect(victims(MEMORY, [78, jobs(150, 250, 200, 180)], [50, jobs(157, 257, 207, 187)])).toEqual(["3 kill"]);
  });

  test("forks that share their parent's pages have taken nothing", () => {
    const pool = (count) =>
      Array.from({ length: count }, (_, i) => [agent(2 + i), { mb: 200, pssBytes: (200 * MB) / count }]);
    expect(suspectsOf(MEMORY, [120, pool(1)], [100, pool(4)])).toMatchObject({ suspects: [] });
  });

  test("what a spared process takes is not charged to the rest of its command", () => {
    const command = (mb) => [
      [agent(2), {}],
      [agent(3, 2, { spared: "asked" }), { mb }],
    ];
    expect(victims(MEMORY, [380, command(900)], [100, command(1180)])).toEqual(["3 asked"]);
  });
});

describe("a disk", () => {
  const file = (mb, device = 1) => ({ writing: [{ device, inode: 9, bytes: mb * MB }] });
  const wrote = (mb) => ({ writtenBytes: mb * MB });
  const filling = (ioOf, line = "./serve") =>
    [100, 120].map((mb) => [
      130 - mb,
      [[agent(2, 1, { argv: ["sh", "-c", line] }), {}], ...[ioOf(mb)].flat().map((io, i) => [agent(3 + i, 2), { io }])],
    ]);
  const pipeline = (mb, savedMb) => [
    { ...wrote(mb), writesTo: [5] },
    { ...wrote(savedMb), readBytes: mb * MB, readsFrom: [5] },
  ];

  test.each([
    ["writes many small files", wrote],
    ["allocates without writing", file],
    ["writes through a mapping", (mb) => ({ diskWrittenBytes: mb * MB })],
  ])("a process that %s is a suspect", (_, ioOf) => expect(victims(DISK, ...filling(ioOf))).toEqual(["3 kill"]));

  test("so is a pipeline that saves what it reads", () => {
    expect(suspectsOf(DISK, ...filling((mb) => pipeline(mb, mb))).suspects).toMatchObject([
      { danger: { taken: 20 * MB } },
    ]);
  });

  test("a loop that would start the writer again goes with it", () => {
    expect(victims(DISK, ...filling(wrote, "cd x; while true; do ./serve; done"))).toEqual(["2 kill"]);
  });

  test.each([
    ["only writes to a pipe", (mb) => pipeline(mb, 0)],
    ["fills a file on another volume", (mb) => file(mb, 2)],
    ["writes far more than the volume lost", (mb) => wrote(100 * mb)],
    ["has just opened a large old file", (mb) => (mb > 100 ? file(mb) : {})],
  ])("a command that %s is none", (_, ioOf) => expect(victims(DISK, ...filling(ioOf))).toEqual([]));
});

test.each([
  [{}, "2 kill all"],
  [{ heavy: "gcc" }, "2 heavy-work all"],
])("a command of %j processes near the limit gets: %s", (more, expected) => {
  const crowd = (count) => Array.from({ length: count }, (_, i) => [agent(2 + i, 1, more), { threads: i ? 1 : count }]);
  expect(victims(TASKS, [40, crowd(110)], [10, crowd(125)])).toEqual([expected]);
});
