import { describe, expect, test } from "vitest";
import { causeOf } from "../../../src/watchdog/cause.ts";
import { decide } from "../../../src/watchdog/decide.ts";
import { MB } from "../../../src/watchdog/sample.ts";
import { agent, RULES, readings } from "../../support/samples.ts";

const [MEMORY, DISK, TASKS] = ["out-of-memory", "disk-full", "process-limit"];
const usageOf = (more) => readings(0, () => more)[0];

/** A command's members are [process, what it has]. */
const snapshot = (at, rule, free, commands) => ({
  at,
  gauges: [{ rule, free: rule === TASKS ? free : free * MB, total: 1e9, device: 1 }],
  commands: Object.entries(commands).map(([id, members]) => ({
    id,
    members: members.map(([process, more]) => ({ process: { ...process, commandId: id }, usage: usageOf(more) })),
  })),
});

/** Each state is [free, commands], 2 s apart. Gives "pid decision", and "all" where the whole command goes. */
function blamed(rule, states, { struck = [], rules = RULES } = {}) {
  const all = states.map(([free, commands], i) => snapshot(2000 * i, rule, free, commands));
  const finding = causeOf(all.at(-1).gauges[0], all.at(-1), all.slice(0, -1), new Set(struck));
  const decision = finding && decide(finding, { host: {}, rules, mode: "on" });
  return finding && `${finding.process.pid} ${decision}${finding.danger.takesCommand ? " all" : ""}`;
}

describe("memory", () => {
  const holding = (mb, more) => ({
    a: [
      [agent(2), {}],
      [agent(3, 2, more), { mb }],
    ],
    b: [[agent(4), { mb: 5000 }]],
  });

  test("the one that grows is killed, not the largest, and heavy work too", () => {
    expect(
      blamed(MEMORY, [
        [380, holding(900)],
        [100, holding(1180, { heavy: "cc1*" })],
      ]),
    ).toBe("3 kill");
  });

  test("a spared cause is only reported, and no other takes its place", () => {
    expect(
      blamed(MEMORY, [
        [380, holding(900)],
        [100, holding(1180, { spared: "asked" })],
      ]),
    ).toBe("3 asked");
  });

  test("`report` only reports", () => {
    const rules = { ...RULES, outOfMemory: { ...RULES.outOfMemory, action: "report" } };
    expect(
      blamed(
        MEMORY,
        [
          [380, holding(900)],
          [100, holding(1180)],
        ],
        { rules },
      ),
    ).toBe("3 setting");
  });

  test.each([
    [
      "a stranger takes most of it",
      [
        [380, holding(900)],
        [100, holding(1000)],
      ],
    ],
    [
      "a small job runs on a host that others have filled",
      [
        [250, holding(10)],
        [170, holding(90)],
      ],
    ],
    [
      "a collector's sawtooth stays below its peak",
      [
        [90, holding(1000)],
        [150, holding(940)],
        [100, holding(990)],
      ],
    ],
    [
      "it would take hours to run out",
      [
        [200, holding(900)],
        [199.9, holding(900.1)],
      ],
    ],
  ])("nothing is the cause when %s", (_, states) => expect(blamed(MEMORY, states)).toBeUndefined());
});

describe("a disk", () => {
  const file = (mb, device = 1) => ({ device, inode: 9, bytes: mb * MB });
  const writer = (mb, io = { writing: [file(mb)] }, line = "./serve") => ({
    a: [
      [agent(2, 1, { argv: ["sh", "-c", line] }), {}],
      [agent(3, 2), { io: { writtenBytes: mb * MB, ...io } }],
    ],
  });
  const filling = (...how) => [
    [30, writer(100, ...how)],
    [10, writer(120, ...how)],
  ];

  test("the writer is killed, and the next time its whole command", () => {
    expect([blamed(DISK, filling()), blamed(DISK, filling(), { struck: ["a"] })]).toEqual(["3 kill", "3 kill all"]);
  });

  test("so is the loop that would start it again", () => {
    expect(blamed(DISK, filling(undefined, "cd x; while true; do ./serve; done"))).toBe("2 kill");
  });

  test("one that writes many small files is known by where it works", () => {
    expect([1, 2].map((device) => blamed(DISK, filling({ device })))).toEqual(["3 kill", undefined]);
  });

  test.each([
    ["it writes to another volume", filling({ device: 1, writing: [file(50, 2)] })],
    [
      "it only holds open the file that a stranger fills",
      [100, 120].map((mb) => [130 - mb, writer(0, { writing: [file(mb)] })]),
    ],
    [
      "its flood goes elsewhere",
      [
        [30, writer(100, { device: 1 })],
        [10, writer(9000, { device: 1 })],
      ],
    ],
    [
      "the disk was full already",
      [
        [0, writer(100)],
        [0, writer(120)],
      ],
    ],
  ])("a process is not the cause when %s", (_, states) => expect(blamed(DISK, states)).toBeUndefined());
});

test.each([
  [{}, "2 kill all"],
  [{ heavy: "gcc" }, "2 heavy-work all"],
])("a command of %j processes near the limit gets: %s", (more, expected) => {
  const crowd = (count) => ({
    a: Array.from({ length: count }, (_, i) => [agent(2 + i, 1, more), { threads: i ? 1 : count }]),
  });
  expect(
    blamed(TASKS, [
      [40, crowd(110)],
      [10, crowd(125)],
    ]),
  ).toBe(expected);
});
