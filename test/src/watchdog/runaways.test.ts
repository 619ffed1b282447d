import { describe, expect, test } from "vitest";
import { decide } from "../../../src/watchdog/decide.ts";
import { trackRunaways } from "../../../src/watchdog/runaways.ts";
import { agent, RULES, readings } from "../../support/samples.ts";

const withAction = (action) => ({
  poisonPill: { ...RULES.poisonPill, action },
  memoryLeak: { ...RULES.memoryLeak, action },
});

/** What a command's processes are given, up to the first kill, as "seconds rule decision". Each is [process, history]. */
function fates(members, { memory = 50, rules = {}, record = () => ({ pid: 7, printedAt: 1 }), ...more } = {}) {
  const find = trackRunaways();
  const situation = { host: { memory, volumes: [] }, rules: { ...RULES, ...rules }, mode: "on", ...more };
  const told = [];
  for (const [i, { at }] of members[0][1].entries()) {
    const now = members.map(([own, history], n) => ({
      process: agent(7 + n, 1, typeof own === "function" ? own(at / 1000) : own),
      usage: history[i],
    }));
    for (const finding of find([{ id: "c", members: now, record: record(at / 1000) }], () => situation.rules)) {
      const what = `${finding.rule} ${decide(finding, situation)}${members.length > 1 ? ` ${finding.process.pid}` : ""}`;
      if (!told.some((earlier) => earlier.endsWith(what))) told.push(`${at / 1000} ${what}`);
    }
    if (told.some((what) => what.includes(" kill"))) break;
  }
  return told;
}

/** One process, where the settings say to kill. */
const fate = (history, { process = {}, rules, ...more } = {}) =>
  fates([[process, history]], { rules: { ...withAction("kill"), ...rules }, ...more });

const byDefault = (history, { process = {}, ...more } = {}) => fates([[process, history]], more);

const writing = (s) => ({ writtenBytes: s, writes: s });

test.each([
  ["a silent spinner", () => ({})],
  ["one that gets a ninth of a core", () => ({ got: 0.11 })],
  [
    "one whose event loop wakes itself",
    (s) => ({ io: { readBytes: 2400 * s, writtenBytes: 2400 * s, writes: 300 * s, hasEventFd: true } }),
  ],
  ["one that holds an idle socket", () => ({ io: { sockets: [1] } })],
  ["one that spins in the kernel", (s) => ({ systemMs: 900 * s })],
  ["one whose collector naps while it has a whole core", (s) => ({ sleeps: 50 * s })],
])("%s is killed at the first sample past 15 s", (_, change) => {
  expect(fate(readings(60, change))).toEqual(["16 poison-pill kill"]);
});

test.each([
  ["at 95%", () => ({ cpu: 0.95 })],
  ["that prints a dot every 12 s", (s) => ({ io: writing(Math.floor(s / 12)) })],
  ["whose lines are as long as a wake-up", (s) => ({ io: { writtenBytes: 4 * s, writes: s / 2 } })],
  [
    "that prints one line of 8 bytes every 10 s",
    (s) => ({ io: { writtenBytes: 8 * Math.floor(s / 10), writes: Math.floor(s / 10) } }),
  ],
  ["that walks a tree of folders", (s) => ({ io: { reading: `/usr/${s} 0` } })],
  ["that reads", (s) => ({ io: { readBytes: 4096 * s } })],
  ["that copies", (s) => ({ io: { readBytes: 4096 * s, writtenBytes: 4096 * s, writes: s } })],
  ["that pages a mapped file in", (s) => ({ io: { diskBytes: 4096 * s } })],
  ["that is half idle on a crowded host", (s) => ({ cpu: 0.98, got: 0.05, sleeps: 8 * s })],
  ["that serves one connection after another", (s) => ({ io: { sockets: [s] } })],
  ["that keeps a socket busy", (s) => ({ systemMs: 50 * s, io: { sockets: [1] } })],
  ["that waits for a GPU", () => ({ io: { hasGpu: true } })],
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

test("a Node job's line of 8 bytes is no wake-up, once its command is seen to have printed", () => {
  const lines = (s) => Math.floor(s / 10);
  const history = readings(120, (s) => ({ io: { writtenBytes: 8 * lines(s), writes: lines(s), hasEventFd: true } }));
  expect(fate(history, { record: (s) => ({ pid: 7, printedAt: lines(s) }) })).toEqual([]);
});

test("a load that levelled off while the watchdog was paused is no leak", () => {
  const history = readings(400, (s) => ({ mb: 10 * Math.min(s, 100), io: writing(s) }));
  expect(fate(history.filter(({ at }) => at <= 56_000 || at >= 300_000))).toEqual([]);
});

describe("by default", () => {
  const killedCommand = (more) => () => ({ pid: 6, printedAt: 1, wasKilled: true, ...more });
  const ceaseless = (s) => ({ writtenBytes: 1e6 * s, writes: 1e5 * s });

  test.each([
    ["a whole core", () => ({}), 600, 3600],
    ["half a core", () => ({ got: 0.5 }), 1200, 7200],
    ["sixteen cores, of which two count", () => ({ cpu: 16 }), 300, 1800],
  ])(
    "a spinner that gets %s is contained, reported after 600 s of CPU, and killed after an hour",
    (_, change, warn, kill) => {
      const expected = ["16 poison-pill contain", `${warn} poison-pill warn`, `${kill} poison-pill kill`];
      expect(byDefault(readings(kill, change))).toEqual(expected);
    },
  );

  test("progress starts the hour again", () => {
    const history = readings(4200, (s) => ({ io: writing(Number(s >= 500)) }));
    expect(byDefault(history).at(-1)).toBe("4100 poison-pill kill");
  });

  test("a leak is only reported, and with `contain` is never killed", () => {
    const history = readings(4000, (s) => ({ mb: 5 * s, io: writing(s) }));
    expect(byDefault(history)).toEqual(["60 memory-leak setting"]);
    expect(byDefault(history, { rules: withAction("contain") })).toEqual(["60 memory-leak contain"]);
  });

  test("a busy reader is contained once its command has been killed, and is never killed itself", () => {
    const history = readings(4000, (s) => ({ cpu: 0.6, io: { readBytes: 1e6 * s } }));
    expect(byDefault(history)).toEqual([]);
    expect(byDefault(history, { record: killedCommand({ hasBackgroundJob: true }) })).toEqual([]);
    for (const outcome of [byDefault, fate])
      expect(outcome(history, { record: killedCommand() })).toEqual(["16 poison-pill contain"]);
  });

  test("what the system shows too little of is contained, and never killed", () => {
    expect(
      byDefault(
        readings(4000, () => ({ io: null })),
        { process: { argv: ["bash"] } },
      ),
    ).toEqual(["16 poison-pill contain", "600 poison-pill warn"]);
  });

  test.each([
    ["a shell that spins", { argv: ["/bin/bash", "-c", "x"] }, () => ({})],
    ["a shell that echoes into /dev/null", { argv: ["sh"] }, (s) => ({ io: ceaseless(s) })],
    ["yes into /dev/null", { argv: ["yes"] }, (s) => ({ io: { ...ceaseless(s), stdoutIsNull: true } })],
    [
      "/dev/zero into /dev/null",
      { argv: ["dd"] },
      (s) => ({ io: { ...ceaseless(s), readBytes: 1e6 * s, stdoutIsNull: true, hasEndlessDevice: true } }),
    ],
    ["the spinner of a command that was killed", {}, () => ({}), killedCommand()],
  ])("%s is waste, and is killed at the threshold", (_, process, change, record) => {
    expect(byDefault(readings(60, change), { process, record })).toEqual(["16 poison-pill kill"]);
  });

  test.each([
    ["whose command ended by itself", {}, () => undefined],
    ["that its command line put in the background", {}, killedCommand({ hasBackgroundJob: true })],
    ["that a script started with & or nohup", { ignoresHangUp: true }, killedCommand()],
    ["in a session of its own", { session: 7 }, killedCommand()],
    ["that is heavy work", { heavy: "cc1*" }, killedCommand()],
  ])("an orphan %s is only contained", (_, process, record) => {
    expect(byDefault(readings(60), { process, record })).toEqual(["16 poison-pill contain"]);
  });

  test("a file that is copied into /dev/null is no waste", () => {
    const history = readings(60, (s) => ({
      io: { ...ceaseless(s), readBytes: 1e6 * s, stdoutIsNull: true, reading: `/big ${s}` },
    }));
    expect(byDefault(history, { process: { argv: ["cat"] } })).toEqual([]);
  });

  test.each([
    [{ mode: "observe" }, "would-contain"],
    [{ hasMistake: true }, "mistake"],
  ])("with %j nothing is done", (situation, decision) => {
    expect(byDefault(readings(60), situation)).toEqual([`16 poison-pill ${decision}`]);
  });
});

describe("a command as a whole", () => {
  const shell = { argv: ["bash"] };
  const soon = { rules: { poisonPill: { ...RULES.poisonPill, killAfterSeconds: 600 } } };
  const relay = (got, io = () => ({})) =>
    readings(1500, (s) => ({
      cpu: 0.02,
      childCpuMs: 1000 * got * s,
      isRunnable: true,
      io: { readBytes: 9e4 * s, ...writing(s), ...io(s) },
    }));
  const discarding = readings(700, (s) => ({ io: { ...writing(s), stdoutIsNull: true } }));
  const chatting = (socket, cpu) =>
    readings(700, (s) => ({
      cpu,
      systemMs: 100 * s * cpu,
      io: { ...writing(s), sockets: [socket], readsFrom: [socket], writesTo: [socket] },
    }));

  test("that burns a core through short-lived children is contained, and killed by the CPU that they got", () => {
    expect(fates([[shell, relay(0.48)]], soon)).toEqual([
      "16 poison-pill contain",
      "600 poison-pill warn",
      "1200 poison-pill kill",
    ]);
  });

  test.each([
    ["prints", relay(0.98), (s) => ({ pid: 7, printedAt: Math.floor(s / 10) })],
    ["adds to a file", relay(0.98, (s) => ({ writing: [{ modifiedAt: 2 + Math.floor(s / 10) }] }))],
    [
      "prints while it holds a file that is dated in the future",
      relay(0.98, () => ({ writing: [{ modifiedAt: 9e15 }] })),
      (s) => ({ pid: 7, printedAt: Math.floor(s / 10) }),
    ],
    [
      "adds to a file that is dated in the future",
      relay(0.98, (s) => ({ writing: [{ modifiedAt: 9e15 + Math.floor(s / 10) }] })),
    ],
    ["reads the disk", relay(0.98, (s) => ({ diskBytes: Math.floor(s / 10) }))],
    [
      "may be printing, since the gateway could not record it",
      relay(0.98, () => ({ printsToPipe: true })),
      () => undefined,
    ],
  ])("is left alone if it %s", (_, history, record) => {
    expect(fates([[shell, history]], { record })).toEqual([]);
  });

  test("makes no progress by writing to /dev/null, and is contained even where the settings say to kill", () => {
    expect(byDefault(discarding)).toEqual(["16 poison-pill contain", "600 poison-pill warn"]);
    expect(fate(discarding)).toEqual(byDefault(discarding));
  });

  test("makes none by a runner's chatter with its worker, and only the worker is hit", () => {
    const [runner, worker] = [
      [{}, chatting(100, 0.01)],
      [{}, chatting(101, 1)],
    ];
    expect(fates([runner, worker], soon)).toEqual([
      "16 poison-pill contain 8",
      "298 poison-pill warn 8",
      "596 poison-pill kill 8",
    ]);
    expect(fates([runner, [{}, chatting(555, 1)]])).toEqual([]);
  });

  test("is not charged with what its spared member burns", () => {
    expect(
      fates([
        [{ spared: "asked" }, discarding],
        [{}, readings(700, () => ({ cpu: 0.3 }))],
      ]),
    ).toEqual([]);
  });
});
