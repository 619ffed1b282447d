import fc from "fast-check";
import { expect, test } from "vitest";
import { MAX_FRAME_BYTES, splitFrames } from "../../../../src/transport/fetch/frames.ts";
import { cutAt, cuts } from "../../../support/chunks.ts";

function split(format, chunks) {
  const frames = [];
  const splitter = splitFrames(format, (frame) => frames.push(frame));
  for (const chunk of chunks) splitter.push(Buffer.from(chunk));
  splitter.end();
  return { bytes: Buffer.concat(frames.map(({ bytes }) => bytes)), events: frames.flatMap(({ event }) => event ?? []) };
}

const events = fc.array(fc.record({ text: fc.string({ unit: "grapheme" }) }, { noNullPrototype: true }), {
  maxLength: 12,
});
const newline = fc.constantFrom("\n", "\r\n", "\r");
const SSE_STYLES = [
  (json) => `data: ${json}\n\n`,
  (json) => `data:${json}\n`,
  (json) => `: ping\n\nevent: delta\nid: 7\ndata: ${json}\nretry: 5\n\n`,
  (json) => `data: {\ndata:  ${json.slice(1)}\n\n`,
  (json) => `data: {"torn\ndata: ${json}\n\nnonsense\n\n\n`,
];

test("server-sent events are the same however they are written and split", () => {
  fc.assert(
    fc.property(events, fc.constantFrom(...SSE_STYLES), newline, fc.boolean(), cuts, (list, style, eol, hasBom, at) => {
      const text = list.map((event) => style(JSON.stringify(event)).replaceAll("\n", eol)).join("");
      const bytes = Buffer.from((hasBom ? "\uFEFF" : "") + text);
      expect(split("sse", cutAt(bytes, at))).toEqual({ bytes, events: list });
    }),
    { numRuns: 500 },
  );
});

test("so are JSON lines, also when the last has no end", () => {
  fc.assert(
    fc.property(events, newline, cuts, (list, eol, at) => {
      const bytes = Buffer.from(list.map((event) => JSON.stringify(event)).join(eol));
      expect(split("ndjson", cutAt(bytes, at))).toEqual({ bytes, events: list });
    }),
  );
});

test("no byte of any stream is lost or moved", () => {
  const noise = fc.array(
    fc.oneof(fc.constantFrom("data: ", "\n", "\r", "{}", "event: x", ":"), fc.uint8Array({ maxLength: 4 })),
  );
  fc.assert(
    fc.property(fc.constantFrom("sse", "ndjson"), noise, cuts, (format, pieces, at) => {
      const bytes = Buffer.concat(pieces.map((piece) => Buffer.from(piece)));
      expect(split(format, cutAt(bytes, at)).bytes).toEqual(bytes);
    }),
    { numRuns: 500 },
  );
});

test.each([65_536, 1e9])("an oversize frame passes unparsed, in chunks of %d", (size) => {
  const bytes = Buffer.from(`data: {"a":1}\n\ndata: {"b":"${"x".repeat(MAX_FRAME_BYTES * 1.5)}"}\n\ndata: {"c":3}\n\n`);
  const result = split("sse", cutAt(bytes, [size]));
  expect(result.events).toEqual([{ a: 1 }, { c: 3 }]);
  expect(result.bytes.equals(bytes)).toBe(true);
});
