// Runs with OpenClaw's own tools, under the default settings. The model takes no notice of a note.
import { describe, expect, test } from "vitest";
import { StuckPolicy } from "../../../../src/layers/stuck/policy.ts";
import { DEFAULT_END_AFTER, DEFAULT_REPEATS } from "../../../../src/settings/stuck.ts";
import {
  act,
  cell,
  click,
  deferred,
  edit,
  exec,
  hex,
  job,
  poll,
  press,
  send,
  shellValue,
  snapshot,
  statusCard,
  tool,
  uuid,
  webFetch,
  write,
} from "../../../support/everyday-runs.ts";

const times = (count, make) => Array.from({ length: count }, (_, n) => make(n)).flat();

/** The step after which each thing first happened. */
function outcomesOf(calls, { warnAfter = DEFAULT_REPEATS, endAfter = DEFAULT_END_AFTER, canHold = true } = {}) {
  const policy = new StuckPolicy(warnAfter);
  const outcomes = {};
  for (const [index, { text, seconds, hasImage, ...call }] of calls.entries()) {
    policy.push({ calls: [{ ...call, result: text }], seconds, hasImage });
    const action = policy.decide(endAfter, canHold);
    if (action) outcomes[action] ??= index + 1;
    if (action === "end") break;
    if (policy.isSlowed) outcomes.slow ??= index + 1;
  }
  return outcomes;
}

const FAILING_TEST = exec("npm test", "FAIL limit.test.js\n  expected 3, got 2", 1);
const checks = (count) => times(count, (n) => exec(`npm run -s check-${n}`, `Check ${n} has passed.`));
const scroll = () => act({ kind: "press", key: "PageDown" });
const sendInCell = (message) => `return await message({ action: "send", target: "4915", message: ${message} });`;

describe("a circle in which a call fails gets a note after 5 steps, and its end after 11", () => {
  test.each([
    ["an exit code", () => FAILING_TEST],
    ["a failure that speaks of waiting", () => exec("./watch --poll", 'pending, still running, "status":"running"', 1)],
    ["a flag", () => ({ ...tool("crm", { id: 7 }, "Nicht gefunden"), isError: true })],
    [
      "a new id each time",
      (n) => exec("deploy", `Error ${uuid(n)} in req_${hex(n, 24)} (pid ${n}) at 0x7f${hex(n, 10)}`, 1),
    ],
    [
      "a new time each time",
      (n) => exec("deploy", `2026-03-02T09:30:${10 + (n % 50)}Z no route after ${n * 37} ms`, 1),
    ],
    ["the gateway's error", () => tool("read", { path: "a" }, { status: "error", tool: "read", error: "ENOENT" })],
    ["a tool that doesn't exist", () => tool("grep", {}, "Tool grep not found")],
    ["a job that doesn't exist", () => job("poll", "No session found for calm-otter")],
    ["a job that has failed", () => job("poll", "(no new output)\n\nProcess exited with code 2.")],
    ["a patch of Codex's", () => tool("apply_patch", "*** Begin Patch", "apply_patch verification failed: no match")],
    ["an error of Claude's", () => tool("Edit", { file_path: "a" }, "<tool_use_error>No match.</tool_use_error>")],
    ["a command in Tool Search's envelope", (n) => deferred(FAILING_TEST, n)],
    ["a command in a cell", (n) => cell('return await exec({ command: "make" });', shellValue("no rule", 2, n), n)],
    ["a cell that throws", (n) => cell("return rows;", { status: "failed", error: "rows is not defined" }, n)],
    ["a sleep that is only written to a file", () => ({ ...write("a.sh", "sleep 5"), isError: true })],
  ])("%s", (_, call) => {
    expect(outcomesOf(times(120, call))).toEqual({ note: 5, end: 11 });
  });
});

describe("a longer circle with a failure is ended", () => {
  test.each([
    [3, 13],
    [8, 18],
    [11, 23],
    [30, 61],
  ])("of %i calls, after %i steps", (length, end) => {
    expect(outcomesOf(times(9, () => [FAILING_TEST, ...checks(length - 1)]))).toEqual({ note: length + 4, end });
  });

  test("of two edits that undo each other", () => {
    const round = () => [edit("a.ts", "1", "2"), FAILING_TEST, edit("a.ts", "2", "1"), FAILING_TEST];
    expect(outcomesOf(times(9, round))).toEqual({ note: 9, end: 15 });
  });

  test("but only after a note of its own", () => {
    expect(outcomesOf([...times(20, scroll), ...times(20, () => FAILING_TEST)])).toEqual({ note: 5, end: 31 });
  });
});

describe("one message to one recipient is ended at the sixth", () => {
  test.each([
    ["with new receipts", (n) => send("4915", "Hello!", n)],
    ["through Tool Search", (n) => deferred(send("4915", "Hello!", n), n)],
    ["from Claude", (n) => ({ ...send("4915", "Hello!", n), name: "mcp__openclaw__message" })],
    ["from a cell", (n) => cell(sendInCell('"Hello (again)!"'), { value: { messageId: n } }, n)],
  ])("%s", (_, call) => {
    expect(outcomesOf(times(40, call))).toEqual({ note: 3, end: 6 });
  });

  test("between quick polls of a job", () => {
    expect(outcomesOf(times(40, (n) => [poll(), send("4915", "Still at it.", n)]))).toEqual({ note: 6, end: 12 });
  });
});

describe("any other exact repeat gets a note, is slowed at the 35th, and is never ended", () => {
  test.each([
    ["a key", scroll],
    ["a page, in markers with new ids", () => snapshot("Log in")],
    ["a page from the web", (n) => webFetch("https://ci.example/7", { state: "queued" }, n)],
    ["a status in German", () => exec("auftrag 7", "Der Auftrag wird bearbeitet.")],
    ["a success that speaks of errors", () => exec("tail app.log", "error: failed, no such file")],
    ["a result that looks as if it was cleared", () => exec("./clean", "[0 files removed]")],
    ["a cut output, in a new log each time", (n) => exec("./dump", `a\n[TRUNCATED 9000 bytes, full at /${n}.log]`)],
    ["a job that is over", () => job("poll", "(no new output)\n\nProcess exited with code 0.")],
    ["the status card", statusCard],
    ["the status card in a cell", (n) => cell("return session_status({});", { value: statusCard(n).text }, n)],
    ["a list of sessions", (n) => tool("sessions_list", {}, { sessions: [{ updatedAt: 17e11 + n, totalTokens: n }] })],
    ["a message to an agent", (n) => tool("sessions_send", { message: "Go" }, { runId: uuid(n), status: "accepted" })],
    ["a cell under new titles", (n) => cell('return await exec({ command: "ls" });', shellValue("a.ts", 0, n), n)],
  ])("%s", (_, call) => {
    expect(outcomesOf(times(300, call))).toEqual({ note: 5, slow: 35 });
  });

  test("a wide cycle is slowed after 100 repeats", () => {
    expect(outcomesOf(times(30, () => checks(10)))).toEqual({ note: 14, slow: 110 });
  });
});

describe("a run that plainly waits is slowed with no note", () => {
  const refused = (command) => exec(command, "connection refused", 7);
  test.each([
    ["in the shell", () => refused("sleep 5; curl db")],
    ["for the time in a variable", () => refused('sleep "$PAUSE"; curl db')],
    ["in Python", () => refused("python3 -c 'import time, db; time.sleep(db.PAUSE); db.ping()'")],
    ["in a call that takes 10 s", () => ({ ...refused("kubectl wait pod/db"), seconds: 10 })],
    ["in the browser", () => act({ kind: "wait", timeMs: 5000 })],
    ["in a cell", (n) => cell("await new Promise((r) => setTimeout(r, 900)); go();", shellValue("no", 1, n), n)],
    ["for a cell", (n) => ({ ...cell("", { status: "waiting", runId: "r" }, n), name: "wait", args: { runId: "r" } })],
    ["for a job", () => poll("warning: could not resolve error codes")],
    ["for a job's first output", () => job("log", "(no output yet)")],
    ["for a job, from a cell", (n) => cell("return poll();", { value: { status: "running", sessionId: "a" } }, n)],
    ["for subagents", (n) => tool("subagents", {}, { active: [{ status: "running", runtimeMs: n, totalTokens: n }] })],
    ["for agents", () => tool("agents_wait", { ids: ["a"] }, { completed: [], pending: ["a"] })],
  ])("%s", (_, call) => {
    expect(outcomesOf(times(300, call))).toEqual({ slow: 35 });
  });

  test.each([
    ["a failing look", () => FAILING_TEST],
    ["a message", (n) => send("4915", "Drink some water.", n)],
  ])("in a step of its own, before %s", (_, call) => {
    expect(outcomesOf(times(150, (n) => [exec("sleep 60"), call(n)]))).toEqual({ slow: 70 });
  });
});

describe("a note, and nothing more, is given to a run that", () => {
  const lookUp = (n) =>
    exec(`curl -fs -H "Accept: application/json" -H "X-Team: sales" https://crm.example/v2/customers/${n}`, "", 22);
  test.each([
    ["looks up 300 customers who aren't there", times(300, lookUp)],
    ["presses one key 25 times", times(25, () => press("Down"))],
    ["does 20 things a second time, one of which fails", times(2, () => [FAILING_TEST, ...checks(19)])],
    ["scrolls nine times before each look", times(40, (n) => [...times(9, scroll), snapshot(`Posts from ${n}`)])],
    [
      "has 13 chores for each ticket, one of which fails",
      times(60, (n) => [exec("next", `Ticket ${n}`), ...checks(12), FAILING_TEST]),
    ],
  ])("%s", (_, run) => {
    expect(Object.keys(outcomesOf(run))).toEqual(["note"]);
  });
});

describe("nothing happens to a run that", () => {
  test.each([
    ["reruns nine checks after each new edit", (n) => [edit("a.ts", `${n}`, `${n + 1}`), ...checks(8), FAILING_TEST]],
    [
      "edits in a cell",
      (n) => [cell(`await write({ path: "a", content: "${n}" });`, {}, n), ...checks(2), FAILING_TEST],
    ],
    ["edits in the shell", (n) => [exec(`sed -i s/${n}/${n + 1}/ a.ts`), FAILING_TEST]],
    ["clicks on next", (n) => [click("e9"), snapshot(`Page ${n}`)]],
    ["gets a new count with each failure", (n) => exec("./migrate", `${900 - n} rows are left`, 1)],
    ["gets its error at a new line and column", (n) => exec("./fix-next", `a.ts:${n % 90}:${10 + (n % 7)} error`, 1)],
    ["gets a new checksum with each failure", (n) => exec("./verify", `wrong sha256: ${hex(n, 64)}`, 1)],
    ["drains a queue of ids", (n) => exec("redis-cli lpop jobs", uuid(n))],
    ["sends one message to many people", (n) => send(`4915${1000 + n}`, "Sorry, we cannot open today.", n)],
    ["sends one message after each new step", (n) => [exec(`deploy ${n}`), send("4915", "One more is done.", n)]],
    ["computes each message in a cell", (n) => cell(sendInCell("await next()"), { value: { messageId: n } }, n)],
    ["gets new answers from an agent", (n) => tool("sessions_send", { message: "Go on" }, { reply: `Part ${n}` })],
    ["looks at screenshots", () => ({ ...tool("screen", {}, "Captured."), hasImage: true })],
    [
      "gets outputs of new sizes, too long to be kept",
      (n) => exec("make", `a\n[TRUNCATED ${9e6 + n} bytes, full at /${n}]`, 1),
    ],
  ])("%s", (_, round) => {
    expect(outcomesOf(times(120, round))).toEqual({});
  });
});

describe("the limits", () => {
  const failing = times(120, () => FAILING_TEST);

  test("move the note and the end", () => {
    expect(outcomesOf(failing, { warnAfter: 8, endAfter: 3 })).toEqual({ note: 9, end: 12 });
  });

  test("never end a run with an `endAfter` of 0", () => {
    for (const run of [failing, times(120, (n) => send("4915", "Hello!", n)), times(120, scroll)])
      expect(Object.keys(outcomesOf(run, { endAfter: 0, canHold: false }))).toEqual(["note", "slow"]);
  });

  test("end a run that can't be held at 100 repeats, unless it waits", () => {
    expect(outcomesOf(times(300, scroll), { canHold: false }).end).toBe(101);
    expect(
      outcomesOf(
        times(300, () => poll()),
        { canHold: false },
      ).end,
    ).toBeUndefined();
  });
});
