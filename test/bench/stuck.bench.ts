// What the search for a stuck run adds to a request. It keeps nothing between requests, so each one costs this much.
import { conversationOf } from "../../src/conversation/conversation.ts";
import { createStuckPass } from "../../src/conversation/stuck/pass.ts";
import { atOnce } from "../../src/work.ts";
import { FORMS } from "../support/tool-requests.ts";
import { compare, cpuMs, printRatio } from "./measure.ts";

const lines = (count, line) => Array.from({ length: count }, (_, i) => line(i)).join("\n");
const source = (n, count) => lines(count, (i) => `  const item${n}_${i} = await load("part-${(n * i) % 97}", options);`);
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
const pass = createStuckPass();

for (const [name, callAt] of Object.entries(RUNS)) {
  for (const dialect of ["openai-completions", "anthropic"]) {
    for (const steps of [100, 1000]) {
      const { build, traffic } = FORMS[dialect];
      const text = JSON.stringify(build(Array.from({ length: steps }, (_, n) => [callAt(n)])));
      // Often enough for the CPU clock, and each time on a body that is freshly parsed.
      const texts = Array(20_000 / steps).fill(text);
      let bodies = [];
      function clock(job) {
        bodies = texts.map((text) => JSON.parse(text));
        return cpuMs(job).then((ms) => ms / texts.length);
      }
      function baseline() {
        for (const text of texts) JSON.stringify(JSON.parse(text));
      }
      function subject() {
        for (const body of bodies) atOnce(pass(conversationOf({ dialect: { tools: traffic }, body }, text), policy));
      }
      printRatio(
        `${steps} steps of ${name}, ${dialect}, ${Math.round(text.length / 1000)} KB, against parse and stringify`,
        await compare({ baseline, subject, clock, rounds: 7 }),
        { target: 0.5 },
      );
    }
  }
}
