import { describe, expect, test } from "vitest";
import { createStuckDetector } from "../../../../src/index.ts";

const call = (name, args, result, isError) => ({ calls: [{ name, args, result, isError }] });
const sh = (command, result = "", isError = false) => call("shell", { command }, result, isError);
const MISSING = sh("cat app.conf", "cat: app.conf: No such file or directory", true);
const edit = (from, to) => call("patch", { file: "limit.js", from: `limit = ${from}`, to: `limit = ${to}` }, "Done.");
const TEST = sh("npm test", "FAIL limit.test.js", true);

/** The verdict on a run whose round `n` has these steps, and after how many steps it came. */
function judge(round, { rounds = 60, ...options } = {}) {
  const detector = createStuckDetector(options);
  const steps = Array.from({ length: rounds }, (_, n) => round(n)).flat();
  const after = steps.findIndex((step) => detector.push(step)) + 1;
  return after > 0 ? { after, ...detector.push({}) } : undefined;
}

describe("a run is stuck", () => {
  test("after five repeats of one call", () => {
    expect(judge(() => MISSING)).toEqual({ after: 6, kind: "call", repeated: ["shell cat app.conf"], times: 6 });
  });

  test("when two edits undo each other", () => {
    expect(judge(() => [edit(1, 2), TEST, edit(2, 1), TEST])).toMatchObject({ after: 10, kind: "cycle" });
  });

  test.each([2, 5, 12, 40])("in a cycle of %i calls", (length) => {
    const look = (n) => sh(`cat part-${n % length}`, `part ${n % length} has nothing on the matter`);
    expect(judge(look)).toMatchObject({ after: length + 5, kind: "cycle" });
  });

  test("when nearly equal calls fail alike, flagged or not", () => {
    const query = (n) =>
      `SELECT name, city, street, floor FROM shops JOIN towns ON shops.town = towns.id WHERE open = 1 LIMIT ${n}`;
    expect(judge((n) => sh(query(n), "No table shops", true))).toMatchObject({ after: 6, kind: "near-repeat" });
    expect(judge((n) => sh(query(n), "No table shops\n\n(Command exited with code 1)"))?.after).toBe(6);
  });

  test("when it gives the same reply again", () => {
    expect(judge(() => ({ text: "I have found the bug." }))).toMatchObject({ after: 6, kind: "reply" });
  });

  test("with a new step now and then", () => {
    expect(judge((n) => (n % 4 === 3 ? sh(`ls ${n}`, `the files of folder ${n}`) : MISSING))?.after).toBe(7);
  });

  test("when each round begins with another call that fails as the last did", () => {
    const looks = [..."abcdefg"].map((name) => sh(name, `${name} has nothing on the matter`));
    expect(judge((n) => [sh(`find ${n}`, "Too many results", true), ...looks])?.after).toBe(14);
  });

  test("when it polls a job that doesn't exist", () => {
    expect(judge(() => call("jobs", { action: "poll", id: "a" }, "No session found for a"))?.after).toBe(6);
  });

  test("when it writes code that sleeps", () => {
    const write = (n) => call("write", { path: "a.py", content: `import time\ntime.sleep(${n % 2})` }, "Done.");
    expect(judge((n) => [write(n), TEST])?.after).toBe(10);
  });

  test("whatever the order, the form or the caption of the arguments", () => {
    const forms = (n) => [
      { command: "ls", cwd: "/" },
      '{"cwd":"/","command":"ls"}',
      { command: "ls", cwd: "/", description: `Look ${n}` },
    ];
    expect(judge((n) => call("shell", forms(n)[n % 3], "bin etc home usr var"))?.after).toBe(6);
  });

  test.each([
    ["a time stamp", (n) => `2026-03-02T09:30:${10 + n}.120Z no route`],
    ["a duration", (n) => `no route after ${n * 37}.5 ms (1m${n}s in all)`],
    ["a process id", (n) => `no route (pid ${4000 + n})`],
    ["a message's id", (n) => `{"ok":true,"messageId":"${n}"}`],
    ["a UUID", (n) => `no route found, 0b1c2d3e-0000-4000-8000-0000000000${10 + n}`],
    ["the file of a cut", (n) => `a\n... [TRUNCATED ${900 + n} bytes, full at /logs/${n}.log] ...\nz`],
    ["a note of the guard's", (n) => `no route${n % 2 ? `\n\n[LLM Stream Guard contained ping (PID ${n})]` : ""}`],
    [
      "the gateway's own warning",
      (n) => `no route${n > 1 ? `\n[System note: Tool-loop warning after ${n} repeated calls.]` : ""}`,
    ],
  ])("when results differ only in %s", (_, result) => {
    expect(judge((n) => sh("deliver", result(n)))?.after).toBe(6);
  });
});

describe("a run is left alone", () => {
  test.each([
    ["polls a job", () => call("jobs", { action: "poll", id: "a" }, "(nothing)")],
    ["calls a tool that waits", () => call("waitForAgent", { id: "a" }, "timed out")],
    ["sleeps and looks", () => sh("sleep 30 && curl localhost", "connection refused", true)],
    ["sleeps, and then looks twice", () => [sh("sleep 30"), MISSING, sh("ls out", "a.tmp b.tmp c.tmp d.tmp e.tmp")]],
    ["asks for a CI status", () => sh("gh pr checks 7", "build\tpending\t0\thttps://ci.example/7", true)],
    ["asks a tool for a status", () => call("get_run", { id: 7 }, '{"id":7,"status":"in_progress"}')],
    ["reruns a test after each new edit", (n) => [edit(n, n + 1), TEST]],
    [
      "reruns five checks after each new edit",
      (n) => [edit(n, n + 1), ...["tsc", "lint", "build", "format"].map((name) => sh(name, "ok")), TEST],
    ],
    [
      "looks up item after item, with the same chores whether it is found or not",
      (n) => [
        sh(`find ${n}`, `No such item: ${n}`, true),
        ...[..."abcdefg"].map((name) => sh(name, `${name} is done`)),
      ],
    ],
    ["pages by offset", (n) => call("read", { path: "a.log", offset: n * 50 }, "the same line\n".repeat(50))],
    ["pages with one call", (n) => call("next_page", {}, `Page ${n} of 90`)],
    ["steps in a debugger", (n) => call("debug", { input: "next" }, `> app.py(${n})main()`)],
    [
      "sends a key, and reads the screen",
      (n) => [call("keys", { keys: "n" }, "Sent."), call("screen", {}, `line ${n}`)],
    ],
    [
      "does one thing to many items",
      (n) =>
        sh(
          `notify --channel mail --template welcome --from team --lang en --retry no --user ${n}`,
          '{"error":null,"failed":0}',
        ),
    ],
    [
      "looks for many files that are missing",
      (n) => sh(`cat ${n}.conf`, `cat: ${n}.conf: No such file or directory`, true),
    ],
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
  expect(judge(() => ({ text: null, calls: [{ name: "ping" }] }))?.after).toBe(6);
  expect(judge(() => ({ text: null, calls: null }))?.after).toBe(6);
  expect(judge((n) => call("ping", "{not json", { page: n }))).toBeUndefined();
});
