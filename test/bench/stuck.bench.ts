// What the search for a stuck run adds to a request.
import { setTimeout as sleep } from "node:timers/promises";
import { conversationOf } from "../../src/conversation/conversation.ts";
import { createStuckPass } from "../../src/conversation/stuck/pass.ts";
import { atOnce } from "../../src/work.ts";
import { FORMS } from "../support/tool-requests.ts";
import { compare, cpuMs, printRatio } from "./measure.ts";

const lines = (count, line) => Array.from({ length: count }, (_, i) => line(i)).join("\n");
const source = (n, count) =>
  lines(count, (i) => `  const item${n}_${i} = await load("part-${(n * i) % 97}", options);`);
const exec = (command, text) => ({ name: "exec", args: { command }, text });
const tests = (n, failing) =>
  exec(
    "npm test",
    `${lines(30, (i) => `  ${i === failing ? "FAIL" : "ok"} test/unit/part-${i}.test.ts`)}\nDone in ${n % 89}.2s\n\n(Command exited with code 1)`,
  );

/** Each gives the call of step `n`. */
const RUNS = {
  "search, read, edit and test": (n) =>
    [
      exec(`grep -rn item${n} src`, source(n, 10)),
      { name: "read", args: { path: `src/part-${n}.ts` }, text: source(n, 70) },
      {
        name: "edit",
        args: { path: `src/part-${n}.ts`, oldText: source(n, 4), newText: source(n + 1, 6) },
        text: `Successfully replaced text in src/part-${n}.ts.`,
      },
      tests(n, n % 31),
    ][n % 4],
  "one failing test, again and again": (n) => tests(n, 7),
  "polls with one line each": () => ({
    name: "process",
    args: { action: "poll", sessionId: "calm-otter" },
    text: "(no new output)\n\nProcess still running.",
  }),
};

const policy = { warnAfter: 5, endAfter: 5, isObserving: false, onEvent() {} };
const run = (pass, tools, body) => atOnce(pass(conversationOf({ dialect: { tools }, body }, ""), policy));

async function measure(callAt, { build, traffic }, steps, isRunning) {
  const textOf = (length) => JSON.stringify(build(Array.from({ length }, (_, n) => [callAt(n)])));
  const [before, text] = [textOf(steps - 1), textOf(steps)];
  // Often enough for the CPU clock. Each request is freshly parsed, and meets a pass that has not seen its last step.
  const repeats = 10_000 / steps;
  let requests = [];
  function baseline() {
    for (let count = 0; count < repeats; count++) JSON.stringify(JSON.parse(text));
  }
  function subject() {
    for (const { pass, body } of requests) run(pass, traffic, body);
  }
  async function clock(job) {
    requests = Array.from({ length: job === subject ? repeats : 0 }, () => ({
      pass: createStuckPass(),
      body: JSON.parse(text),
    }));
    if (isRunning) for (const { pass } of requests) run(pass, traffic, JSON.parse(before));
    // The collector goes on in threads of its own, whose time would count.
    globalThis.gc();
    await sleep(100);
    return (await cpuMs(job)) / repeats;
  }
  return compare({ baseline, subject, clock, rounds: 7 });
}

console.log("  Against the request's own parse and stringify:");
for (const [name, callAt] of Object.entries(RUNS)) {
  for (const dialect of ["openai-completions", "anthropic"]) {
    for (const steps of [100, 1000]) {
      printRatio(`${steps} steps of ${name}, ${dialect}`, await measure(callAt, FORMS[dialect], steps, true), {
        target: 0.5,
      });
    }
  }
  printRatio(
    "  1000 steps, first request after a restart",
    await measure(callAt, FORMS["openai-completions"], 1000, false),
  );
}
