import fc from "fast-check";
import { expect, test } from "vitest";
import { findBlocks, withBlock, withoutBlock } from "../../../deploy/install/block.ts";

const PIECES = [
  "// a comment",
  "/* a comment\nover lines */",
  "/* a comment\nthat reaches */ await 1;",
  '"use strict";',
  'import "./a.js";',
  "console.log(`\n// not a comment\n`);",
  "  await Promise.resolve();",
  "// naïve ✓ 😀",
  "",
];
const entries = fc
  .record({
    start: fc.constantFrom("", "\uFEFF", "#!/usr/bin/env node\n", "\uFEFF#!/usr/bin/env node\n"),
    pieces: fc.array(fc.constantFrom(...PIECES)),
    end: fc.constantFrom("", "\n", "\n\n"),
    newline: fc.constantFrom("\n", "\r\n"),
  })
  .map(({ start, pieces, end, newline }) =>
    `${start}${[...pieces, "run();"].join("\n")}${end}`.replaceAll("\n", newline),
  );

test("any entry gets one block, keeps its line ends, and comes back to the byte", () => {
  fc.assert(
    fc.property(entries, (text) => {
      const guarded = withBlock(text, "openclaw.mjs");
      expect(findBlocks(guarded)).toHaveLength(1);
      expect(withBlock(guarded, "openclaw.mjs")).toBe(guarded);
      expect(withoutBlock(guarded)).toBe(text);
      expect(/(?<!\r)\n/.test(guarded)).toBe(!text.includes("\r\n"));
      expect(guarded.indexOf("#!")).toBe(text.indexOf("#!"));
    }),
  );
});

test("a block of another version is replaced where the current one belongs", () => {
  const old = "run();\n// [LLM_STREAM_GUARD_START] v0\nold();\n// [LLM_STREAM_GUARD_END]\nmore();\n";
  expect(withBlock(old, "dist/index.js")).toBe(withBlock("run();\nmore();\n", "dist/index.js"));
});

test.each([
  ["run();\n// [LLM_STREAM_GUARD_START] v1\nmore();\n", /START\] on line 2 without/],
  ["// [LLM_STREAM_GUARD_END]\nrun();\n", /END\] on line 1 without/],
  ["// [LLM_STREAM_GUARD_START]\nrun();\n// [LLM_STREAM_GUARD_START]\n// [LLM_STREAM_GUARD_END]\n", /line 1 without/],
  ["run(;\n", /doesn't parse.*1:4/],
  ["// nothing\n", /holds no code/],
])("%j is refused with its cause", (text, cause) => {
  expect(() => withBlock(text, "openclaw.mjs")).toThrow(cause);
});

test("the block comes out of a file that no longer parses", () => {
  expect(withoutBlock(`${withBlock("run();\n", "openclaw.mjs")}broken(`)).toBe("run();\nbroken(");
});
