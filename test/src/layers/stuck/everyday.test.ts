// Healthy work with OpenClaw's own tools, under the default settings.
import { describe, expect, test } from "vitest";
import {
  act,
  click,
  edit,
  exec,
  hex,
  job,
  poll,
  press,
  send,
  snapshot,
  tool,
  uuid,
  webFetch,
  write,
} from "../../../support/everyday-runs.ts";
import { stuckLayerWith } from "../../../support/stuck.ts";
import { FORMS } from "../../../support/tool-requests.ts";

const { build, traffic } = FORMS["openai-completions"];
const times = (count, make) => Array.from({ length: count }, (_, n) => make(n)).flat();

/** The step after which each outcome first came. `prune` is what the gateway does to a history before it sends it. */
function outcomesOf(calls, prune = (history) => history) {
  const outcomes = {};
  let steps = 1;
  const take = stuckLayerWith(({ outcome }) => Object.assign(outcomes, { [outcome]: outcomes[outcome] ?? steps }));
  for (; steps <= calls.length && !outcomes.ended; steps++) {
    if (take(traffic, build(prune(calls.slice(0, steps)).map((call) => [call]))).isEdited) outcomes.warned ??= steps;
  }
  return outcomes;
}

const FAILING_TEST = exec("npm test", "FAIL limit.test.js\n  expected 3, got 2", 1);
const CHECKS = ["format", "lint", "typecheck", "build", "docs", "licenses", "size", "e2e"].map((name) =>
  exec(`npm run -s ${name}`, `All of the project's files have passed the check named ${name}.`),
);
const FILLER = Object.fromEntries(times(12, (n) => n).map((n) => [`field${n}`, `a value that stays the same, ${n}`]));
const scroll = () => act({ kind: "press", key: "PageDown" });

describe("no note is given to a run that", () => {
  test.each([
    ["polls a job, and reads its log", () => [poll(), job("log", "Compiling 412 modules")]],
    ["polls a job that speaks of errors", () => poll("warning: could not resolve error codes")],
    ["sleeps and looks in German", () => exec("sleep 20; auftrag 7", "Der Auftrag wird bearbeitet.")],
    ["sleeps for the time in a variable", () => exec('sleep "$PAUSE"; cat out.txt', "cat: out.txt: No such file", 1)],
    ["sleeps in Python", () => exec("python3 -c 'import time, jobs; time.sleep(jobs.PAUSE); jobs.show()'", "3/9")],
    ["waits after a cd", () => exec("cd infra && kubectl -n prod wait --for=condition=ready pod/db", "…")],
    [
      "waits, and times out",
      () => exec("kubectl wait --for=condition=ready pod/db", "error: timed out waiting for the condition", 1),
    ],
    ["asks a tool to wait", () => tool("inbox", { folder: "new", waitSeconds: 60 }, { messages: [] })],
    ["waits for agents", () => tool("agents_wait", { ids: ["a"] }, { completed: [], pending: ["a"] })],
    [
      "lists its subagents",
      () => tool("subagents", { action: "list" }, { ...FILLER, active: [{ status: "running", ...FILLER }] }),
    ],
    [
      "fetches a job's state from the web",
      (n) => webFetch("https://ci.example/7", { ...FILLER, job: { state: "queued", ...FILLER } }, n),
    ],
    ["waits in the browser", () => [act({ kind: "wait", timeMs: 5000 }), snapshot("Wird geladen")]],
    ["clicks on next", (n) => [click("e9"), snapshot(`Page ${n}`)]],
    [
      "fills in one form for each of many people",
      (n) => [
        click("e3"),
        snapshot("New customer"),
        act({ kind: "type", ref: "e5", text: `Customer ${n}` }),
        ...["e6", "e7", "e8"].map(click),
        snapshot("Saved"),
        click("e2"),
        snapshot("Menu"),
      ],
    ],
    ["scrolls five times before each look", (n) => [...times(5, scroll), snapshot(`Posts from ${n}`)]],
    ["plays a game", (n) => [...["Up", "Left", "Up", "Left", "Down"].map(press), poll(`Score ${n * 8}`)]],
    ["steps through machine code", (n) => tool("gdb", { input: "stepi" }, `0x0000555555555${100 + n} in main ()`)],
    ["sends one message to many people", (n) => send(`4915${1000 + n}`, "Sorry, we cannot open today.", n)],
    [
      "sends one long warning to many people, by a tool that quotes it",
      (n) => {
        const text = "The backup failed last night, so please save your work to the shared drive before you go home";
        return exec(`notify --text "${text}" --to user${n}`, `Sent: ${text}`);
      },
    ],
    ["drains a queue of ids", (n) => exec("redis-cli lpop jobs", uuid(n))],
    ["drops stash after stash", (n) => exec("git stash drop", `Dropped refs/stash@{0} (${hex(n, 40)})`)],
    ["takes measurements", (n) => exec("curl -so /dev/null -w '%{time_total}s' localhost", `0.${120 + n}s`)],
    [
      "starts many workers on one task",
      (n) =>
        tool(
          "sessions_spawn",
          { task: "Take the next ticket." },
          { status: "accepted", childSessionKey: `agent:main:subagent:${uuid(n)}`, runId: uuid(-n) },
        ),
    ],
    [
      "works through a queue, with the same chores for each item",
      (n) => [exec("queue next", `Ticket ${n}: the printer on floor ${n} is out of paper`), ...CHECKS],
    ],
    ["reruns nine checks after each edit", (n) => [edit("a.ts", `${n}`, `${n + 1}`), ...CHECKS, FAILING_TEST]],
    [
      "edits a file named errors.ts",
      (n) => [
        write("src/errors.ts", `${times(30, (i) => `export const CODE_${i} = ${i};\n`).join("")}// ${1000 + n}`),
        FAILING_TEST,
      ],
    ],
    ["retries a flaky call for each item", (n) => [...times(4, () => exec(`get ${n}`, "503", 22)), exec(`get ${n}`)]],
  ])("%s", (_, round) => {
    const { waiting: _waiting, ...outcomes } = outcomesOf(times(14, round));
    expect(outcomes).toEqual({});
  });

  test.each([
    "[Old tool result content cleared]",
    "[compacted: tool output removed to free context]",
    "[tool result elided: aggregate tool-result budget exceeded; rerun the command if the output is needed]",
    "[image data removed - already processed by model]",
  ])("has had its older results replaced by %s", (text) => {
    const prune = (history) => history.map((call, n) => (n < history.length - 3 ? { ...call, text } : call));
    const run = times(20, (n) => [click("e9"), snapshot(`Page ${n}`)]);
    expect(outcomesOf(run, prune)).toEqual({});
  });
});

describe("a note, but no ending, is given to a run that", () => {
  const lookUp = (n) =>
    exec(
      `curl -s -H "Accept: application/json" -H "X-Team: sales" https://crm.example/api/v2/customers/${n}`,
      '{"error":"not found"}',
    );

  test.each([
    ["presses one key 25 times", times(25, () => press("Down"))],
    ["polls 25 times in German, with no pause", times(25, () => exec("auftrag 7", "Der Auftrag wird bearbeitet."))],
    ["looks up 25 customers who aren't there", times(25, lookUp)],
    ["reads 20 files a second time", times(40, (n) => exec(`cat ${n % 20}.md`, `The whole text of chapter ${n % 20}`))],
    ["scrolls nine times before each look", times(14, (n) => [...times(9, scroll), snapshot(`Posts from ${n}`)])],
    [
      "has its new step last in each round",
      times(14, (n) => [...CHECKS, exec("queue next", `Ticket ${n}: the printer on floor ${n} is out of paper`)]),
    ],
  ])("%s", (_, run) => {
    expect(Object.keys(outcomesOf(run))).toEqual(["warned"]);
  });
});

describe("an ending still comes to a run that", () => {
  test.each([
    ["sends one message to one person for ever", (n) => send("4915", "Hello!", n), 31],
    ["reads one page for ever", () => snapshot("Log in"), 11],
    ["clicks on a next that leads nowhere", () => [click("e9"), snapshot("Page 9")], 12],
    ["writes two versions by turns", (n) => write("a.ts", `limit = ${n % 2}`), 12],
    ["fails with a new id each time", (n) => exec("deploy", `Error ${uuid(n)}`, 1), 11],
    [
      "goes on with its chores when the queue is empty",
      (n) => [exec("queue next", `${Math.min(n, 2)}`), ...CHECKS],
      37,
    ],
  ])("%s", (_, round, ended) => {
    expect(outcomesOf(times(40, round))).toMatchObject({ ended });
  });
});
