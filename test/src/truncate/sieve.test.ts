import fc from "fast-check";
import { expect, test } from "vitest";
import { createSieve } from "../../../src/truncate/sieve.ts";

test("it finds what a regular expression finds", () => {
  const next = createSieve(["error", ".fail", "ot ok"]);
  const parts = fc.constantFrom("ERROR", "erro", "rror", "Fail", "fai", "not ok", "%22/2", "\n", "x", "    ");
  fc.assert(
    fc.property(fc.array(parts, { maxLength: 12 }), fc.nat(9), (words, from) => {
      const text = words.join("");
      const found = text.slice(from).search(/error|.fail|ot ok/is);
      expect(next(Buffer.from(text), from)).toBe(found < 0 ? -1 : from + found);
    }),
    { numRuns: 3000 },
  );
});
