import fc from "fast-check";
import { expect, test } from "vitest";
import { createEscapeDecoder } from "../../../src/detect/escapes.ts";

test("decodes as JSON.parse does, wherever the pieces end", () => {
  const unit = fc.oneof(fc.constantFrom(...'\\"/unt0\n\t\r\b\f\0é😀'), fc.string({ unit: "binary", maxLength: 2 }));
  fc.assert(
    fc.property(fc.string({ unit }), fc.boolean(), fc.integer({ min: 1, max: 9 }), (text, isAscii, size) => {
      const plain = JSON.stringify(text).slice(1, -1);
      const json = isAscii
        ? plain.replace(/[^ -~]/g, (wide) => `\\u${wide.charCodeAt(0).toString(16).padStart(4, "0")}`)
        : plain;
      const decode = createEscapeDecoder();
      let decoded = "";
      for (let at = 0; at < json.length; at += size) decoded += decode(json.slice(at, at + size));
      expect(decoded).toBe(text);
    }),
    { numRuns: 500 },
  );
});

test("lets a broken escape through", () => expect(createEscapeDecoder()("a\\uZZ \\q!")).toBe("auZZ q!"));
