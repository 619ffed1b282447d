import { expect, test } from "vitest";
import { createStuckWatch } from "../../../../src/layers/stuck/watch.ts";

const step = (command, result = "no such file") => ({ calls: [{ name: "exec", args: { command }, result }] });

/** What is due in a run, by the number of the step. `r` repeats, `.` is new and `w` waits. */
function duesOf(run, limits) {
  const watch = createStuckWatch(limits);
  const steps = [...run].map((sign, n) => step({ r: "cat a", w: "sleep 9" }[sign] ?? `cat ${n}`));
  return Object.fromEntries(steps.map((each, n) => [n + 1, watch(each)?.action]).filter(([, action]) => action));
}

test("a note comes after five repeats, and the end after five more", () => {
  expect(duesOf("r".repeat(11))).toEqual({ 6: "warn", 11: "end" });
});

test("each new step after the note puts the end off", () => {
  expect(duesOf("rrrrrrrr.rr.rrr")).toEqual({ 6: "warn", 15: "end" });
  expect(duesOf(`rrrrrr${".r".repeat(30)}`)).toEqual({ 6: "warn" });
});

test("a run that has recovered gets a new note before any end", () => {
  expect(duesOf("rrrrrrrrrr.....rrrrr")).toEqual({ 6: "warn", 20: "warn" });
});

test("with endAfter 0 a run is never ended", () => {
  expect(duesOf("r".repeat(50), { warnAfter: 3, endAfter: 0 })).toEqual({ 4: "warn" });
});

test("a long wait is reported once, and never stopped", () => {
  expect(duesOf("w".repeat(200))).toEqual({ 31: "wait" });
});

test("a model that takes the note's advice to sleep is not ended", () => {
  expect(duesOf(`rrrrrr${"wr".repeat(10)}`)).toEqual({ 6: "warn" });
});

test("the words show a command as one short line of code, without its secrets", () => {
  const watch = createStuckWatch();
  const command = `API_KEY=hunter2hunter2 curl \`id\`\n\u001b[2J @everyone ${"x ".repeat(500)}`;
  const [note, ending] = Array.from({ length: 11 }, () => watch(step(command))?.words).filter(Boolean);
  for (const words of [note, ending]) {
    expect(words).toMatch(
      /^[^`\n]*`exec API_KEY=\[redacted\] curl 'id' \\u001b\[2J @everyone [x ]+…` \d+ times[^`\n]*$/,
    );
    expect(words.length).toBeLessThan(500);
  }
});
