import fc from "fast-check";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { createDisplay } from "../../../../runtime/tools/safe-exec/display.ts";
import { parseRequest } from "../../../../runtime/tools/safe-exec/request.ts";
import { numberedLines } from "../../../support/tools.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function watch(env = {}) {
  const [out, err, logged] = [[], [], []];
  const write = (chunk) => logged.push(Buffer.from(chunk));
  const keep = () => ({ file: import.meta.filename });
  const log = { write, keep, seal: keep, close() {}, discard() {} };
  const display = createDisplay(parseRequest(["x"], env).limits, (start) => write(start) && log, {
    out: (data) => out.push(Buffer.from(data)),
    err: (text) => err.push(text),
  });
  return { ...display, out: () => Buffer.concat(out), err: () => err.join(""), logged: () => Buffer.concat(logged) };
}

const piece = fc.constantFrom("word ", "\n", "\r\n", "😀", "\x1b[31m", "9%\r", "error: no\n", "\0", "a line of text\n");
const burst = fc.record({
  text: fc
    .tuple(fc.array(piece, { maxLength: 6 }), fc.nat(400))
    .map(([pieces, times]) => pieces.join("").repeat(times)),
  pauseMs: fc.constantFrom(0, 0, 300, 9000),
});
const bursts = fc.array(burst, { maxLength: 8 });

function play(script, env, notes = []) {
  const display = watch(env);
  for (const { text, pauseMs } of script) {
    display.push(Buffer.from(text));
    vi.advanceTimersByTime(pauseMs);
  }
  display.end(notes);
  return { display, input: Buffer.from(script.map(({ text }) => text).join("")) };
}

test("output is unchanged within the limit, and beyond it all that is printed passes the gateway's limit", () => {
  fc.assert(
    fc.property(bursts, (script) => {
      const { display, input } = play(script, {}, ["the command was ended by SIGKILL"]);
      if (input.length <= 8192) return void expect(display.out().equals(input)).toBe(true);
      const result = `${display.out()}${display.err()}\n\n(Command exited with code 137)`;
      expect(Buffer.byteLength(result)).toBeLessThanOrEqual(8192);
      expect(result.split("\n").length).toBeLessThanOrEqual(200);
      expect(result).toMatch(/^\.\.\. \[TRUNCATED \d+ bytes, full at /m);
      expect(result).not.toContain("\x1b");
      expect(result).not.toContain("\ufffd");
      expect(display.out().toString().split("\n").at(-2)).toBe(
        `[TOTAL: ${input.length} bytes, file kept for inspection: ${import.meta.filename}]`,
      );
      expect(display.logged().equals(input)).toBe(true);
    }),
    { numRuns: 300 },
  );
});

test("with any limits, a cut is never longer than the output, and notices add at most 600 bytes", () => {
  fc.assert(
    fc.property(bursts, fc.integer({ min: 1, max: 9000 }), fc.nat(4), (script, max, quarters) => {
      const env = { SAFE_EXEC_MAX_BYTES: `${max}`, SAFE_EXEC_TAIL_BYTES: `${Math.floor((max * quarters) / 4)}` };
      const { display, input } = play(script, env);
      expect(display.out().length).toBeLessThanOrEqual(input.length);
      expect(display.out().length).toBeLessThanOrEqual(max + 600);
      if (!display.out().includes("[TOTAL: ")) expect(display.out().equals(input)).toBe(true);
    }),
    { numRuns: 300 },
  );
});

test("the bytes and lines that are said to be cut are the ones that are missing", () => {
  const input = numberedLines(50_000);
  const { display } = play([{ text: input, pauseMs: 0 }]);
  const [head, bytes, lines, first, tail] = display
    .out()
    .toString()
    .match(/^(.*)\.\.\. \[TRUNCATED (\d+) .* (\d+) lines cut, from line (\d+)[^\n]*\n(.*)\[TOTAL/s)
    .slice(1);
  const missing = numberedLines(Number(lines), (line) => line - 1 + Number(first));
  expect(head + missing + tail).toBe(input);
  expect(missing.length).toBe(Number(bytes));
});

test("limits of one's own are in bytes alone", () => {
  const env = { SAFE_EXEC_MAX_BYTES: "10000", SAFE_EXEC_TAIL_BYTES: "4000" };
  const [head, tail] = `${play([{ text: "123456789\n".repeat(9000), pauseMs: 0 }], env).display.out()}`.split(
    "TRUNCATED",
  );
  expect([head, tail].map((text) => text.match(/^123456789$/gm).length)).toEqual([600, 400]);
});

test("a long run whose output is waiting says once where to follow it", () => {
  const display = watch();
  display.push(Buffer.from("\x1b[32mlistening on 8443\x1b[0m\n"));
  vi.advanceTimersByTime(60_000);
  expect(display.err().split("\n")).toEqual([expect.stringContaining(`see ${import.meta.filename}`), ""]);
  display.push(Buffer.from("a request\n"));
  expect(display.logged().toString()).toMatch(/8443.*\na request\n$/);
});
