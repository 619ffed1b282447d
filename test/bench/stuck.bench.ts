// What the search for a stuck run adds to a request.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { stuckLayerWith } from "../support/stuck.ts";
import { FORMS } from "../support/tool-requests.ts";
import { median, printRatio } from "./measure.ts";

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

const states = fs.mkdtempSync(path.join(os.tmpdir(), "stuck-bench-"));
process.on("exit", () => fs.rmSync(states, { recursive: true }));

const ROUNDS = 3;
const REQUESTS = 15;

function timed(job) {
  const began = performance.now();
  const value = job();
  return [performance.now() - began, value];
}

/** The medians over a run's last requests, each of them one step longer than the one before. */
function measure(callAt, { build, traffic: tools }, steps, isRunning) {
  const history = Array.from({ length: steps }, (_, n) => [callAt(n)]);
  const texts = Array.from({ length: REQUESTS }, (_, n) =>
    JSON.stringify(build(history.slice(0, steps - REQUESTS + n + 1))),
  );
  const times = { baseline: [], subject: [] };
  for (let round = 0; round < ROUNDS; round++) {
    const running = stuckLayerWith(fs.mkdtempSync(path.join(states, "state-")), () => {}, { endAfter: 0 });
    for (const text of texts) {
      const pass = isRunning
        ? running
        : stuckLayerWith(fs.mkdtempSync(path.join(states, "state-")), () => {}, { endAfter: 0 });
      const [parsing, body] = timed(() => JSON.parse(text));
      times.subject.push(timed(() => pass(tools, body))[0]);
      times.baseline.push(parsing + timed(() => JSON.stringify(body))[0]);
    }
  }
  return { baseline: median(times.baseline), subject: median(times.subject) };
}

// Once for the compiler's sake.
for (const form of Object.values(FORMS)) measure(Object.values(RUNS)[0], form, 200, true);

console.log("  Against the request's own parse and stringify:");
for (const [name, callAt] of Object.entries(RUNS)) {
  for (const dialect of Object.keys(FORMS)) {
    for (const steps of [100, 1000]) {
      printRatio(`${steps} steps of ${name}, ${dialect}`, measure(callAt, FORMS[dialect], steps, true), {
        target: 0.5,
      });
    }
  }
  printRatio("  1000 steps, first request after a restart", measure(callAt, FORMS["openai-completions"], 1000, false));
}
