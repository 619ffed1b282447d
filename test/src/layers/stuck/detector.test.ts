import { describe, expect, test } from "vitest";
import { createStuckDetector } from "../../../../src/index.ts";

const call = (name, args, result, isError) => ({ calls: [{ name, args, result, isError }] });
const sh = (command, result = "", isError = false) => call("shell", { command }, result, isError);
const MISSING = sh("cat app.conf", "cat: app.conf: No such file or directory", true);
const edit = (from, to) => call("edit", { file: "limit.js", from: `limit = ${from}`, to: `limit = ${to}` }, "Done.");
const TEST = sh("npm test", "FAIL limit.test.js", true);

/** The verdict on a run whose round `n` has these steps, and after how many steps it came. */
function judge(round, { rounds = 60, ...options } = {}) {
  const detector = createStuckDetector(options);
  const steps = Array.from({ length: rounds }, (_, n) => round(n)).flat();
  const after = steps.findIndex((step) => detector.push(step)) + 1;
  return after > 0 ? { after, ...detector.push({}) } : undefined;
}

describe("a run is stuck", () => {
  test("after four repeats of one call", () => {
    expect(judge(() => MISSING)).toEqual({ after: 5, kind: "call", repeated: ["shell cat app.conf"], times: 5 });
  });

  test("when two edits undo each other", () => {
    expect(judge(() => [edit(1, 2), TEST, edit(2, 1), TEST])).toMatchObject({ after: 9, kind: "cycle" });
  });

  test.each([2, 5, 12, 50])("in a cycle of %i calls", (length) => {
    const look = (n) => sh(`cat part-${n % length}`, `part ${n % length} has nothing on the matter`);
    expect(judge(look)).toMatchObject({ after: length + 4, kind: "cycle" });
  });

  test("when nearly equal calls fail alike, flagged or not", () => {
    const query = (n) =>
      `SELECT name, city, street, floor FROM shops JOIN towns ON shops.town = towns.id WHERE open = 1 LIMIT ${n}`;
    expect(judge((n) => sh(query(n), "No table shops", true))).toMatchObject({ after: 5, kind: "near-repeat" });
    expect(judge((n) => sh(query(n), "No table shops\n\n(Command exited with code 1)"))?.after).toBe(5);
  });

  test("when it gives the same reply again", () => {
    expect(judge(() => ({ text: "I have found the bug." }))).toMatchObject({ after: 5, kind: "reply" });
  });

  test("with a new step now and then", () => {
    expect(judge((n) => (n % 4 === 3 ? sh(`ls ${n}`, `the files of folder ${n}`) : MISSING))?.after).toBe(7);
  });

  test("whatever the order of the calls in a step", () => {
    const calls = [...MISSING.calls, ...TEST.calls];
    expect(judge((n) => ({ calls: n % 2 ? calls : calls.toReversed() }))).toMatchObject({ after: 5, kind: "cycle" });
  });

  test("whatever the order, the form or the caption of the arguments", () => {
    const forms = (n) => [
      { command: "ls", cwd: "/" },
      '{"cwd":"/","command":"ls"}',
      { command: "ls", cwd: "/", description: `Look ${n}` },
    ];
    expect(judge((n) => call("shell", forms(n)[n % 3], "bin etc home usr var"))?.after).toBe(5);
  });

  test.each([
    ["a time stamp", (n) => `2026-03-02T09:30:${10 + n}.120Z no route`],
    ["a duration", (n) => `no route after ${n * 37}.5 ms (1m${n}s in all)`],
    ["a note of the guard's", (n) => `no route${n % 2 ? `\n\n[LLM Stream Guard contained ping (PID ${n})]` : ""}`],
    [
      "the gateway's own warning",
      (n) => `no route${n > 1 ? `\n[System note: Tool-loop warning after ${n} repeated calls.]` : ""}`,
    ],
  ])("when results differ only in %s", (_, result) => {
    expect(judge((n) => sh("deliver", result(n)))?.after).toBe(5);
  });
});

describe("a run is left alone", () => {
  test.each([
    ["sleeps and looks", () => sh("sleep 30 && curl localhost", "connection refused", true)],
    ["sleeps, and then looks twice", () => [sh("sleep 30"), MISSING, MISSING]],
    ["reruns a test after each new edit", (n) => [edit(n, n + 1), TEST]],
    ["pages by offset", (n) => call("read", { path: "a.log", offset: n * 50 }, "the same line\n".repeat(50))],
    ["pages with one call", (n) => call("next_page", {}, `Page ${n} of 90`)],
    ["makes issues that differ only in their titles", (n) => call("create_issue", { title: `Bug ${n}` }, "Made.")],
    ["looks for many files that are missing", (n) => sh(`cat ${n}.conf`, `cat: ${n}.conf: No such file`, true)],
    [
      "makes a new call beside each old one",
      (n) => ({ calls: [...MISSING.calls, ...sh(`cat ${n}`, `text ${n}`).calls] }),
    ],
    ["says the same before each new call", (n) => ({ text: "Next.", ...sh(`cat ${n}`, `text ${n}`) })],
  ])("that %s", (_, round) => {
    expect(judge(round)).toBeUndefined();
  });
});

test("`repeats` moves the verdict, and a wrong value is refused", () => {
  expect(judge(() => MISSING, { repeats: 12 })?.after).toBe(13);
  for (const repeats of [0, 1.5, "5", Number.NaN])
    expect(() => createStuckDetector({ repeats })).toThrow(/whole number/);
});

test("takes calls without arguments or a result, and results that are no text", () => {
  expect(judge(() => ({ text: null, calls: [{ name: "ping" }] }))?.after).toBe(5);
  expect(judge(() => ({ text: null, calls: null }))?.after).toBe(5);
  expect(judge((n) => call("ping", "{not json", { page: n }))).toBeUndefined();
});

test("takes arguments and results of any shape, and long runs of one character", () => {
  const runs = ["\n", " ", "1", "a", "a1", '"', "`", "\\", "[LLM Stream Guard", "1s", "a."].map((unit) =>
    unit.repeat(50_000),
  );
  for (const value of [null, 7, true, [], [[null]], { command: { a: 1 } }, { id: "message", args: 7 }, ...runs]) {
    const cell = call("exec", { code: value }, JSON.stringify({ value, telemetry: {} }));
    for (const step of [call("tool_call", value, value), call("process", value, value, true), cell])
      expect(judge(() => step, { repeats: 1, rounds: 2 })?.after).toBe(2);
  }
});
