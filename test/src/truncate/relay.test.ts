import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { joinUntrusted } from "../../../src/openclaw/untrusted.ts";
import { NO_SLACK } from "../../../src/truncate/ends.ts";
import { createRelay } from "../../../src/truncate/relay.ts";
import { seq } from "../../support/commands.ts";

beforeEach(() => vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] }));
afterEach(() => vi.useRealTimers());

function command(foregroundMs = 0) {
  const seen = { text: "" };
  const deliver = (output) => {
    seen.text += output;
  };
  const limit = { bytes: 8192, lines: 200, slack: NO_SLACK, tailShare: 0.25 };
  const relay = createRelay({
    ...limit,
    foregroundMs,
    join: joinUntrusted,
    keep: () => ({ file: "/a" }),
    deliver,
    failOpen: (run) => run(),
  });
  const print = (text, thenMs = 0) => {
    if (!relay.hold(Buffer.from(text))) deliver(text);
    vi.advanceTimersByTime(thenMs);
  };
  return { seen, print, end: relay.end };
}

const notices = (text) => [...text.matchAll(/TRUNCATED (\d+) bytes.* (\d+) lines cut/g)].map((match) => match.slice(1));

test("plain output goes on at once, and the rest of a small output soon and unchanged", () => {
  const { seen, print, end } = command(9000);
  print("one\r\n");
  expect(seen.text).toBe("one\r\n");
  print("\x1b[1mtwo\r", 200);
  expect(seen.text).toBe("one\r\n\x1b[1mtwo\r");
  expect(end()).toBe(0);
});

test("bursts in the foreground are cut once", () => {
  const { seen, print, end } = command(9000);
  print(seq(1, 10), 1000);
  for (let burst = 0; burst < 5; burst++) print(seq(11 + burst * 1000, 1010 + burst * 1000), 1000);
  expect(end()).toBe(seq(1, 5010).length - seen.text.length);
  expect(seen.text.replace(/\.\.\. .*/, "…")).toBe(`${seq(1, 150)}…\n${seq(4961, 5010)}`);
  expect(seen.text).toContain("4810 lines cut, from line 151");
});

test("a notice starts a line of its own, also when the head was passed on up to the middle of one", () => {
  const { seen, print, end } = command(9000);
  print(`${seq(1, 150)}15`, 200);
  print(`1\n${seq(152, 5000)}`);
  end();
  expect(seen.text).toMatch(/\n150\n15\n\.\.\. \[TRUNCATED .* 4800 lines cut, from inside line 151\./);
});

test("once it may be in the background, its latest line shows as soon as it is quiet", () => {
  const { seen, print } = command(9000);
  print(seq(1, 5000), 9200);
  expect(seen.text.endsWith("\n5000\n")).toBe(true);
  print(">>> ", 200);
  expect(seen.text.endsWith("\n5000\n>>> ")).toBe(true);
});

test("a flood that never pauses shows whole lines now and then, and accounts for all the others", () => {
  const { seen, print, end } = command();
  const whole = seq(1, 120_000);
  for (let start = 0; start < whole.length; start += 1201) print(whole.slice(start, start + 1201), 100);
  expect(notices(seen.text).length).toBeGreaterThan(5);
  end();
  const shown = seen.text.replace(/^\.\.\. .*\n/gm, "");
  const [bytes, lines] = [0, 1].map((column) => notices(seen.text).reduce((sum, row) => sum + Number(row[column]), 0));
  expect([shown.length + bytes, shown.split("\n").length - 1 + lines]).toEqual([whole.length, 120_000]);
  expect(shown.length).toBeLessThan(8192);
});
