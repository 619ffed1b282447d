import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { read } from "../../../../runtime/tools/safe-read/read.ts";
import { parseRequest } from "../../../../runtime/tools/safe-read/request.ts";
import { temporaryFolder } from "../../../support/folders.ts";
import { numberedLines } from "../../../support/tools.ts";

const call = (args, env = {}) =>
  read(parseRequest(args, env), "safe_read")
    .map(({ text }) => text)
    .join("");
const fileWith = (content) => path.join(temporaryFolder({ file: content }), "file");
const advised = (page) => [...page.matchAll(/\] Continue with: safe_read (.*)/g)].map((match) => match[1].split(" "));
const rows = (page) => [...page.matchAll(/^(-?\d+)\t([^\n]*)/gm)].map(([, line, text]) => [Number(line), text]);
const numbers = (page) => rows(page).map(([line]) => line);

function expectWithinGatewayLimit(page) {
  const result = `${page}\n\n(Command exited with code 1)`;
  expect(Buffer.byteLength(result)).toBeLessThanOrEqual(8192);
  expect(result.split("\n").length).toBeLessThanOrEqual(200);
}

describe("ranges", () => {
  test.each([
    [["--offset", "3", "--limit", "2"], "", [3, 4]],
    [["--offset", "0", "--limit=1"], "", [1]],
    [["--offset", "-2"], "", [9, 10]],
    [["--offset=-3", "--limit", "1"], "", [8]],
    [["--offset", "-99", "--limit", "2"], "", [1, 2]],
    [["--offset", "1"], ":4-6", [4, 5, 6]],
    [[], ":9", [9, 10]],
    [[], ":9-", [9, 10]],
    [[], ":9-99", [9, 10]],
    [[], ":2+2", [2, 3]],
    [[], ":-1", [10]],
    [[], ":@4+1", [3]],
  ])("%j and FILE%s", (options, suffix, lines) => {
    for (const content of [numberedLines(10), numberedLines(10).trimEnd()]) {
      expect(rows(call([...options, fileWith(content) + suffix]))).toEqual(lines.map((line) => [line, `${line}`]));
    }
  });

  test("a backward range is wrong usage", () => {
    expect(() => call([`${fileWith("a")}:9-3`])).toThrow("the range :9-3 holds no line");
  });

  test("what the budget left of a range is offered next, and no more", () => {
    const file = fileWith(numberedLines(1000));
    const page = call([`${file}:101-400`]);
    expect([...numbers(page), ...numbers(call(advised(page)[0]))]).toEqual(
      Array.from({ length: 300 }, (_, i) => i + 101),
    );
  });

  test("the end of a large file is numbered from the end, and reading on misses nothing while it grows", () => {
    const file = fileWith(`${"x".repeat(99)}\n`.repeat(100_000) + numberedLines(300));
    const page = call(["--offset", "-300", file]);
    expect(rows(page)[0]).toEqual([-300, "1"]);
    fs.appendFileSync(file, "301\n302\n");
    const texts = [...rows(page), ...rows(call(advised(page)[0]))].map(([, text]) => `${text}\n`);
    expect(texts.join("")).toBe(numberedLines(302));
    expect(rows(call([`${file}:100002+1`]))).toEqual([[100_002, "2"]]);
  });
});

describe("text", () => {
  test.each([
    ["a byte order mark and CRLF", "\ufeffone\r\n\r\ntwo\r\n", "1\tone\n2\t\n3\ttwo\n"],
    ["control characters", "\n\x1b[2Ja\tb\rc\n", "1\t\n2\t\\u001b[2Ja\tb\\u000dc\n"],
    ["CR alone", "one\r\rtwo\r", "1\tone\n2\t\n3\ttwo\n"],
    ["one empty line", "\n", "1\t\n"],
  ])("with %s", (_, content, page) => expect(call([fileWith(content)])).toBe(page));

  test("that is not UTF-8 says so", () => {
    expect(call([fileWith(Buffer.from("caf\xe9\n", "latin1"))])).toMatch(/^\[.* not UTF-8.*iconv.*\]\n1\tcaf\ufffd\n$/);
  });

  test.each([
    ["", [], "is empty"],
    ["\ufeff", [], "is empty"],
    ["a\nb\n", ["--offset", "3"], "has 2 lines, so offset 3 is past the end"],
    ["a\nb", ["--cursor", "3"], "has 3 bytes, so cursor 3 is past the end"],
    ["a\0b\n", [], "is binary (4 bytes)"],
    ["a\0b\n", ["--offset", "-1"], "is binary (4 bytes)"],
    [Buffer.from("\ufeffhi\n", "utf16le"), [], "UTF-16 text"],
    ["a\n", ["--skip", "1"], "--skip 1 is past the end"],
  ])("%j with %j: %s", (content, options, message) => {
    const page = call([...options, fileWith(content)]);
    expect(page).toContain(message);
    expect(page).toMatch(/^\[LLM Stream Guard: .*\]\n$/);
  });

  test("the end of a log that starts with a hole can be read", () => {
    expect(call(["--offset", "-1", "--no-numbers", fileWith(`${"\0".repeat(9000)}a\nb\n`)])).toBe("b\n");
  });
});

const line = fc
  .tuple(fc.constantFrom("a", "é", "😀", "b c\t", "日本"), fc.oneof({ arbitrary: fc.nat(30), weight: 9 }, fc.nat(6000)))
  .map(([text, times]) => text.repeat(times));

test("following the advice gives every line once and whole, huge ones too, within the budget", () => {
  const file = fileWith("");
  const budget = fc.option(fc.integer({ min: 512, max: 3000 }));
  const content = fc.array(line, { minLength: 1, maxLength: 300, size: "medium" });
  fc.assert(
    fc.property(content, fc.constantFrom("\n", "\r\n"), budget, (lines, ending, bytes) => {
      fs.writeFileSync(file, lines.join(ending) + ending);
      const rebuilt = [];
      for (let args = [file]; args; ) {
        const page = call(args, { SAFE_READ_MAX_BYTES: `${bytes ?? ""}` });
        if (bytes) expect(Buffer.byteLength(page)).toBeLessThanOrEqual(bytes);
        else expectWithinGatewayLimit(page);
        for (const [number, text] of rows(page)) rebuilt[number - 1] = (rebuilt[number - 1] ?? "") + text;
        [args] = advised(page);
      }
      expect(rebuilt).toEqual(lines);
    }),
    { numRuns: 25 },
  );
});

describe("several files", () => {
  test("small ones come whole, and large ones share the rest equally", () => {
    const large = numberedLines(5000, () => "x".repeat(70));
    const folder = temporaryFolder({ a: large, b: "small\n", c: large });
    const page = call([`${folder}/*`]);
    const [a, b, c] = page.split(/^==> .* <==\n/m).slice(1);
    expect(b).toBe("1\tsmall\n");
    expect(Math.abs(rows(a).length - rows(c).length)).toBeLessThanOrEqual(1);
    expect(Buffer.byteLength(page)).toBeGreaterThan(7600);
  });

  test("however many there are, each call is within the budget and the advice leads through all", () => {
    const file = fc
      .tuple(line, fc.nat(250))
      .map(([text, times]) => `${text.slice(0, 9000)}\n`.repeat(times % (text.length > 200 ? 3 : 251)));
    fc.assert(
      fc.property(fc.array(file, { minLength: 1, maxLength: 60, size: "max" }), (contents) => {
        const names = contents.map((_, index) => `file-${100 + index}`);
        const folder = temporaryFolder(Object.fromEntries(names.map((name, index) => [name, contents[index]])));
        const met = [];
        for (let skip = "0"; skip; ) {
          const page = call(["--skip", skip, `${folder}/*`]);
          expectWithinGatewayLimit(page);
          met.push(...page.match(/file-\d+(?= <==| is empty)/g));
          skip = page.match(/not shown\] .*--skip (\d+)/)?.[1];
        }
        expect(met).toEqual(names);
      }),
      { numRuns: 25 },
    );
  });
});
