import fc from "fast-check";
import { expect, test } from "vitest";
import { chatText } from "../../../src/owner/chat-text.ts";

test.each([
  [
    'The job "Täglich 日報" cost $1,203.50 (12.5%), didn\'t it?',
    'The job "Täglich 日報" cost $1,203.50 (12.5%), didn\'t it?',
  ],
  ["see [this](https://example.com), @everyone", "see `[this](https://example.com`), `@everyone`"],
  ["send /new to example.com.", "send `/new` to `example.com`."],
  ["a`b **c** <!here>\nMEDIA:/x", "`a'b` `**c**` `<!here>\\nMEDIA:/x`"],
  ["repeated `cat a_b @all`, and `a``b`", "repeated `cat a_b @all`, and `'a''b'`"],
  ["To go on, send /guard resume.", "To go on, send `/guard resume`."],
])("%j", (text, shown) => expect(chatText(text)).toBe(shown));

test("nothing that is markup in any chat is left outside a code span, and no character is lost", () => {
  const unit = fc.constantFrom(...'`*_~|[]()<>@#/\\&!:." a1', "/guard ", "http://");
  fc.assert(
    fc.property(fc.string({ unit, maxLength: 40 }), (text) => {
      const shown = chatText(text);
      expect(shown.replace(/`[^`]+`/g, " ")).not.toMatch(/[`*_~|[\]<>@#/\\&!]|[a-z][.:]\w/);
      expect(shown).not.toContain("``");
      expect(shown.replace(/[`']/g, "")).toBe(text.replaceAll("`", ""));
    }),
    { numRuns: 2000 },
  );
});
