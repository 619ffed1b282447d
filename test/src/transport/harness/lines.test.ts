import fc from "fast-check";
import { expect, test } from "vitest";
import { filterLines } from "../../../../src/transport/harness/lines.ts";

const line = fc.oneof(
  fc.record({ takes: fc.boolean(), text: fc.string({ unit: "binary" }) }).map((each) => JSON.stringify(each)),
  fc.constantFrom("", "\r", "null", "[1]", '{ "spaced" : 1e3 }\r', "{broken"),
);

test("all lines but those that are taken go on as they came, however they are split", () => {
  const property = fc.property(fc.array(line), line, fc.array(fc.nat(40)), (lines, last, sizes) => {
    const filter = filterLines(({ takes }) => takes === true, expect.unreachable);
    const bytes = Buffer.from([...lines, last].join("\n"));
    let at = 0;
    const out = [...sizes, bytes.length].map((size) => {
      at += size;
      return filter.push(bytes.subarray(at - size, at));
    });
    const kept = lines.filter((each) => !each.includes('"takes":true'));
    expect(String(Buffer.concat([...out, filter.end()]))).toBe([...kept, last].join("\n"));
  });
  fc.assert(property, { seed: 1 });
});

test("what is added stands between two lines, also beside one that is too long to be read", () => {
  const out = [];
  const filter = filterLines(
    () => filter.add({ before: true }),
    (bytes) => out.push(bytes),
  );
  const long = `{"text":"${"x".repeat(33 * 1024 * 1024)}`;
  out.push(filter.push(Buffer.from('{"a"')));
  filter.add({ first: true });
  out.push(filter.push(Buffer.from(`:1}\n${long}`)));
  expect(Buffer.concat(out).length).toBeGreaterThan(long.length);
  filter.add({ after: true });
  out.push(filter.push(Buffer.from('"}\n')));
  const expected = '{"first":true}\n{"before":true}\n{"a":1}\nLONG"}\n{"after":true}\n';
  expect(String(Buffer.concat(out)).replace(long, "LONG")).toBe(expected);
});
