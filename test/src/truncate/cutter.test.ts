import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { countNewlines } from "../../../src/truncate/bytes.ts";
import { createCutter } from "../../../src/truncate/cutter.ts";

const LIMIT = { bytes: 8192, lines: 200 };
const seq = (from, to) => Array.from({ length: to - from + 1 }, (_, index) => `${from + index}\n`).join("");

function cut(input, options = {}, { chunk = 65_536, kept = { file: "/logs/a.log" } } = {}) {
  const bytes = Buffer.from(input);
  const cutter = createCutter({ ...LIMIT, ...options });
  for (let start = 0; start < bytes.length; start += chunk) cutter.push(bytes.subarray(start, start + chunk));
  const outcome = cutter.end(() => kept);
  return { ...outcome, ...outcome.cut, text: outcome.output.toString() };
}

test("a flood keeps its head, its tail and the error between them", () => {
  const input = `${seq(1, 300_000)}error TS2322: wrong\n${seq(300_002, 600_000)}`;
  const gone = input.length - seq(1, 150).length - seq(599_951, 600_000).length;
  expect(cut(input).text).toBe(
    `${seq(1, 150)}... [TRUNCATED ${gone} bytes, full at /logs/a.log] ... 599800 lines cut, from line 151. ` +
      `Search the file, or ask for less.\n... [line 300001] error TS2322: wrong\n${seq(599_951, 600_000)}`,
  );
});

test("it can keep only the head, or only the tail", () => {
  expect(cut(seq(1, 9000), { tailShare: 0 })).toMatchObject({ head: seq(1, 200), tail: "" });
  expect(cut(seq(1, 9000), { tailShare: 1 })).toMatchObject({ head: "", tail: seq(8801, 9000) });
});

test("output under the limit is unchanged, whatever it holds", () => {
  const input = Buffer.from("\x1b[31mred\r\0\xff\n", "latin1");
  expect(cut(input).output).toEqual(input);
});

test("one huge line is cut between characters", () => {
  const { head, tail, gap } = cut(`x${"😀".repeat(600_000)}END`);
  expect(head).toBe(`x${"😀".repeat(1535)}`);
  expect(tail).toBe(`${"😀".repeat(511)}END`);
  expect(gap.lines).toBe(1);
});

test("the notice says when the file is short or missing", () => {
  expect(cut(seq(1, 9000), {}, { kept: { shortfall: "the disk is full" } }).text).toContain(
    "bytes, nothing was kept: the disk is full] ...",
  );
  expect(cut(seq(1, 9000), {}, { kept: { file: "/a", shortfall: "ceiling" } }).text).toContain(
    "full at /a] ... (only its start: ceiling)",
  );
});

describe("the budget goes to what a person would see", () => {
  test("not to colours, titles or backspaces", () => {
    const { head } = cut("\x1b]0;title\x07\x1b[1;32mgreen\x1b[0m -\b|\r\n".repeat(5000));
    expect(head).toBe("green |\n".repeat(150));
  });

  test.each([
    ["\x1b[38:5:196mred\x1b(B\x1b[m \x1b[4:3mwavy\x1b[2 q", "red wavy"],
    ["\x1b7Progress\x1b8done", "Progressdone"],
    ["\x1b]8;;http://a/b c\x1b\\link\x1b]8;;\x1b\\\x1bP+q4d73\x1b\\", "link"],
  ])("not to any part of %j, and all of its text stays", (line, text) => {
    expect(cut(`${line}\n`.repeat(5000)).head).toBe(`${text}\n`.repeat(150));
  });

  test("not to an escape code that never ends", () => {
    expect(cut(`\x1b${";#".repeat(100_000)}`).head).toBe("#;".repeat(3072));
  });

  test("not to a progress bar, however long it ran", () => {
    const bar = Array.from({ length: 200_000 }, (_, step) => `\rdownloading ${step + 1}/200000`).join("");
    const { text } = cut(`start\n${bar}\ndone\n`);
    expect(text).toMatch(/^start\ndownloading 200000\/200000\ndone\n.*Only escape codes and redrawn text were cut.\n$/);
  });

  test("not to lines that were drawn over", () => {
    const frames = Array.from({ length: 2000 }, (_, step) => `\x1b[2Aa ${step}\nb ${step}\n`).join("");
    expect(cut(`start\na\nb\n${frames}done\n`).head).toBe("start\na 1999\nb 1999\ndone\n");
    expect(cut(`${seq(1, 500)}a\nb\n${frames}done\n`).tail).toBe(`${seq(454, 500)}a 1999\nb 1999\ndone\n`);
  });

  test("not to binary data, though the text around it stays", () => {
    const data = gzipSync(seq(1, 50_000));
    expect(cut(data).text).toMatch(/^\.\.\. \[TRUNCATED \d+ bytes, .* Binary output \(gzip data\) is not shown.\n/);
    const { text } = cut(Buffer.concat([Buffer.from("before\n"), Buffer.alloc(50_000), Buffer.from("\nafter\n")]));
    expect(text).toMatch(/^before\n.*TRUNCATED 50001 bytes.*Binary output.*\nafter\n$/);
  });
});

describe("a carriage return alone", () => {
  test.each([
    ["a table", 6000, (n) => `${n},Customer ${n},1/2/2026,${n % 100}%`],
    ["a long table", 90_000, (n) => `${n};${n * 3};x`],
    ["prose", 2000, (n) => `Line ${n} of the letter goes on`],
  ])("ends the rows of %s", (_, count, row) => {
    const rows = Array.from({ length: count }, (_, n) => row(n));
    expect(cut(`title\n${rows.join("\r")}\r`).text).toBe(cut(`title\n${rows.join("\n")}\n`).text);
  });

  test.each([
    (n) => `Receiving objects: ${n % 100}% (${n}/90000), 1.2 MiB | 3 MiB/s`,
    (n) => `frame= ${n} fps= 25 size= ${n}kB`,
  ])("redraws a progress bar (%#)", (frame) => {
    const bar = Array.from({ length: 90_000 }, (_, n) => frame(n)).join("\r");
    expect(cut(`${bar}\ndone\n`).head).toBe(`${frame(89_999)}\ndone\n`);
  });
});

describe("error lines", () => {
  const rescued = (...lines) => cut(`${seq(1, 1000)}${lines.join("\n")}\n${seq(1, 1000)}`).gap.errors;

  test.each([
    "src/a.c:3:1: error: expected ';'",
    "TypeError: x is not a function",
    "AssertionError [ERR_ASSERTION]: 1 == 2",
    "[2026-01-01] production.ERROR: no route",
    "Checking the disk...FAILED",
    "Traceback (most recent call last):",
    "java.lang.NullPointerException",
    "fatal: not a git repository",
    "thread 'main' panicked at src/main.rs:2:5",
    "npm ERR! code E404",
    "--- FAIL: TestSum (0.00s)",
    "FAILED tests/test_a.py::test_b",
    "not ok 3 - adds",
    "Segmentation fault (core dumped)",
    "2026-01-01 [ERROR] no route",
    "cp: cannot open 'a': Permission denied",
    "2 failing",
    "import failed: no such table",
    "a.ts(3,1): error TS1005: expected {",
    "ERROR query failed: select(a, b);",
    'level=error msg="no route"',
  ])("%s is rescued", (line) => expect(rescued(line)).toEqual([{ line: 1001, text: line }]));

  test.each([
    "0 errors, 0 failed",
    "compiling src/error.ts",
    "added http-errors@2",
    "✓ throws an error when empty",
    '{"error":null}',
    "gcc -Werror a.c",
    "at console.error (node:internal/console:1:2)",
    "  } catch (error) {",
    "src/a.ts:12:    throw new Error(`it failed`);",
    "+    except Exception as error:",
    "   41\tfunc load(name string) error {",
    "    reject(error);",
    "  error: Error;",
    "  // on failure, try again",
  ])("%s is not", (line) => expect(rescued(line)).toEqual([]));

  test("a repeated one is shown once, and without its colours", () => {
    expect(rescued("\x1b[31merror\x1b[0m: a", "error: a", "error: b").map(({ line }) => line)).toEqual([1001, 1003]);
  });

  test("copies that differ in a time or an id count once, and no number of errors hides a fatal one or a summary", () => {
    const copies = Array.from(
      { length: 3000 },
      (_, n) => `2026-01-05T08:${n % 60}:00Z ERROR push ${(n * 7919).toString(16)}f1e2 timed out`,
    );
    const others = [..."abcdefgh"].map((name) => `error: no module ${name}`);
    const wanted = ["FATAL the journal is corrupt", "test result: FAILED. 120 passed; 2 failed"];
    const { text } = cut(`${seq(1, 1000)}${[...copies, ...others, ...wanted].join("\n")}\n${seq(1, 1000)}`);
    expect(text.match(/(?<=\[line \d+\] ).*/g)).toEqual([copies[0], ...others.slice(0, 2), ...wanted]);
  });

  test("one that the head or the tail shows is not repeated", () => {
    expect(cut(`error: a\n${seq(1, 1000)}error: b\n`).gap.errors).toEqual([]);
  });
});

describe("for any input", () => {
  const limits = fc.record({
    bytes: fc.integer({ min: 1, max: 3000 }),
    lines: fc.integer({ min: 1, max: 60 }),
    tailShare: fc.constantFrom(0, 0.25, 0.5, 1),
  });
  const outputOf = (...words) =>
    fc
      .array(fc.tuple(fc.constantFrom(...words), fc.integer({ min: 1, max: 300 })), { maxLength: 40 })
      .map((runs) => Buffer.concat(runs.flatMap(([word, times]) => Array(times).fill(Buffer.from(word)))));
  const text = ["\n", "a", "é", "😀", "word \n", "error: no\n"];

  test("the limit holds, nothing grows, and the chunks don't matter", () => {
    const anything = outputOf(...text, "\r", "\x1b[31m", "\x1b[A", "\b", "\0", [0xff], [0xf0, 0x9f]);
    fc.assert(
      fc.property(anything, limits, fc.integer({ min: 1, max: 999 }), (input, limit, chunk) => {
        const { output, cut: parts } = cut(input, limit, { chunk });
        expect(output.equals(cut(input, limit).output)).toBe(true);
        expect(output.length).toBeLessThanOrEqual(Math.min(input.length, limit.bytes + 600));
        if (!parts) return output.equals(input);
        expect(Buffer.byteLength(parts.head + parts.tail) + parts.gap.bytes).toBe(input.length);
        expect(countNewlines(Buffer.from(parts.head + parts.tail))).toBeLessThanOrEqual(limit.lines);
      }),
      { numRuns: 300 },
    );
  });

  test("head and tail are the two ends of plain text", () => {
    fc.assert(
      fc.property(outputOf(...text), limits, (input, limit) => {
        const { head = "", tail = "" } = cut(input, limit);
        expect(input.toString().startsWith(head) && input.toString().endsWith(tail)).toBe(true);
      }),
    );
  });

  test("newlines are counted at any alignment", () => {
    fc.assert(
      fc.property(outputOf("\n", "\x0b", [0x8a], "ab\n"), fc.nat(7), (input, skip) => {
        const part = input.subarray(skip);
        expect(countNewlines(part)).toBe(part.filter((byte) => byte === 10).length);
      }),
    );
  });
});

test("a flood too long to be searched throughout still gives up the errors near its end, with their numbers", () => {
  const cutter = createCutter(LIMIT);
  const megabyte = Buffer.from(`${"x".repeat(63)}\n`.repeat(16_384));
  for (let pushed = 0; pushed < 140; pushed++) cutter.push(megabyte);
  cutter.push(Buffer.from(`fatal: out of space\n${seq(1, 5000)}`));
  expect(cutter.end(() => ({})).cut.gap.errors).toEqual([{ line: 140 * 16_384 + 1, text: "fatal: out of space" }]);
});
