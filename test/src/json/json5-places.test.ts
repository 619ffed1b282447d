import fc from "fast-check";
import JSON5 from "json5";
import { expect, test } from "vitest";
import { placesIn } from "../../../src/json/json5-places.ts";

test("every value is found where it stands, however the text is laid out", () => {
  fc.assert(
    fc.property(
      fc.jsonValue({ maxDepth: 3 }),
      fc.constantFrom(0, 2),
      fc.constantFrom(JSON, JSON5),
      (value, space, writer) => {
        const text = `\ufeff/* { */ // "a": [\r\n${writer.stringify(value, null, space)}`;
        function check(node) {
          const parsed = JSON5.parse(text.slice(node.valueStart, node.end));
          const keys = node.kind === "scalar" ? [] : Object.keys(parsed);
          expect(node.members.map(({ key }) => String(key))).toEqual(keys);
          expect(node.line).toBe(text.slice(0, node.start).split("\n").length);
          node.members.forEach(check);
        }
        const { root, comments } = placesIn(text);
        check(root);
        expect(comments).toHaveLength(2);
      },
    ),
  );
});
