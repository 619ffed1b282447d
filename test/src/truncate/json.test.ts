import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { joinUntrusted } from "../../../src/openclaw/untrusted.ts";
import { createJsonCutter, shortenJson, shortenJsonAgain } from "../../../src/truncate/json.ts";

const LIMIT = { bytes: 8192, lines: 200, tailShare: 0.25, join: joinUntrusted };
const keep = () => ({ file: "/logs/exec-0123456789abcdef.log" });
const list = (length, make) => Array.from({ length }, (_, i) => make(i));
const keyed = (length, make, prefix = "k") => Object.fromEntries(list(length, (i) => [prefix + i, make(i)]));
const record = (i) => ({ id: i, hash: "ab".repeat(120), tags: ["a", "b"] });
const tree = (depth) => (depth === 0 ? "leaf" : keyed(9, () => tree(depth - 1)));

function streamed(text, chunkBytes = 4093) {
  const [cutter, bytes] = [createJsonCutter(LIMIT), Buffer.from(text)];
  for (let at = 0; at < bytes.length; at += chunkBytes) cutter.push(bytes.subarray(at, at + chunkBytes));
  return cutter.end(keep).output.toString();
}

describe.each([
  ["as a whole", (text) => shortenJson(text, LIMIT, keep)],
  ["as a stream", streamed],
])("JSON that is cut %s", (_, cut) => {
  const fields = { name: "kit", version: "7.31.204", total: 12, ok: true };
  const info = { info: fields };

  test.each([
    ["between two wide objects", { a: keyed(3000, record), ...fields, b: keyed(3000, record) }, fields],
    ["one level down", { a: keyed(3000, record), ...info, text: "x".repeat(99_999) }, info],
    [
      "among long members",
      { ...keyed(900, record), ...fields, ...info, ...keyed(900, record, "m") },
      { ...fields, ...info },
    ],
    ["among numbered short ones", { ...keyed(3000, String), ...fields, ...keyed(3000, String, "m") }, fields],
    ["beside a bushy tree", { a: tree(5), ...keyed(100, Number), b: tree(4) }, keyed(100, Number)],
    ["inside wrappers", { r: { data: { a: keyed(3000, Number), ...info, b: tree(4) } } }, { r: { data: info } }],
    ["in each of many sections", keyed(20, (i) => ({ a: keyed(200, record), i })), keyed(20, (i) => ({ i }))],
  ])("keeps short fields %s", (_, value, wanted) => {
    for (const spaces of [0, 2]) {
      const seen = cut(JSON.stringify(value, null, spaces));
      expect(JSON.parse(seen)).toMatchObject(wanted);
      expect(Buffer.byteLength(seen)).toBeLessThan(8192 + 600);
      expect(seen.match(/TRUNCATED/g)).toHaveLength(1);
    }
  });

  test("counts the keys that it drops", () => {
    const { "...": marker, ...kept } = JSON.parse(cut(JSON.stringify(keyed(5000, Number))));
    expect(marker).toContain(`[${5000 - Object.keys(kept).length} other keys cut here]`);
    expect(kept).toMatchObject({ k0: 0, k400: 400, k4999: 4999 });
  });

  test.each([
    ["\ufeff", "\r\n", "", ""],
    ["HTTP/2 200\r\ndate: today\r\n\r\n", "", "HTTP/2 200\ndate: today\n\n", ""],
    ["\x1b[33m[warn] old\x1b[0m\n", "\nstatus 200\n", "[warn] old\n", "\nstatus 200\n"],
  ])("may stand between %j and %j", (before, after, seenBefore, seenAfter) => {
    const text = JSON.stringify({ a: list(900, record), ...fields, b: list(900, record) });
    const seen = cut(before + text + after);
    expect([seen.slice(0, seen.indexOf("{")), seen.slice(seen.lastIndexOf("}") + 1)]).toEqual([seenBefore, seenAfter]);
    expect(seen).toContain('"version":"7.31.204"');
  });
});

test.each([
  ["whole", (text) => text],
  ["broken off", (text) => text.slice(0, -9)],
])("the advice on one line of JSON, %s, leads to a value that was cut", (_, change) => {
  const text = change(JSON.stringify(list(9000, (i) => (i === 4000 ? { price: 41.5 } : record(i)))));
  const seen = streamed(text);
  expect(seen).not.toContain("41.5");
  const command = /grep -oE '.*?'/.exec(seen)[0].replace("WORD", "price");
  expect(execFileSync("sh", ["-c", command], { input: text, encoding: "utf8" })).toMatch(/^price":41\.5.{0,200}\n$/);
});

test("a second cut has one notice, with the same log and advice", () => {
  const seen = shortenJsonAgain(streamed(JSON.stringify(keyed(5000, record))), { ...LIMIT, bytes: 2000 });
  expect(seen.match(/full at \/logs\/exec-|grep -oE/g)).toEqual(["full at /logs/exec-", "grep -oE"]);
  expect(seen.length).toBeLessThan(2600);
});

test("lines of JSON are cut as text", () => {
  expect(streamed(list(900, (i) => JSON.stringify(record(i))).join("\n"))).toMatch(
    /^\.\.\. \[TRUNCATED.*Search the file/m,
  );
});

test("any document stays valid and within the limit, however it arrives", () => {
  fc.assert(
    fc.property(fc.jsonValue({ stringUnit: "binary" }), fc.integer({ min: 1, max: 999 }), (value, chunkBytes) => {
      const text = JSON.stringify({ map: keyed(400, () => value), pad: "x".repeat(9000) }, null, chunkBytes % 3);
      fc.pre(!text.includes("\ufdd0"));
      const seen = streamed(text, chunkBytes);
      expect(seen).toBe(shortenJson(text, LIMIT, keep));
      expect(JSON.parse(seen).pad[0]).toBe("x");
      expect(Buffer.byteLength(seen)).toBeLessThan(8192 + 600);
    }),
    { numRuns: 20, seed: 1 },
  );
});
