import fc from "fast-check";
import { expect, test } from "vitest";
import { tryParse } from "../../../src/json/json.ts";
import { readJson, rewriteJson } from "../../../src/json/json-text.ts";

test("what was not edited keeps its digits and its order", () => {
  const text = '{ "seed": 12345678901234567891, "bias": {"50": -1e999, "13": 5}, "list": [{"a": "x"}], "gone": 1 }';
  const { gone, ...value } = JSON.parse(text);
  value.list[0].a = "y";
  value.list.push({ b: 1 });
  expect(rewriteJson(text, { ...value, more: true })).toBe(
    '{"seed":12345678901234567891,"bias":{"50":-1e999,"13":5},"list":[{"a":"y"},{"b":1}],"more":true}',
  );
});

test("any value may take the place of any other", () => {
  const json = fc.jsonValue({ stringUnit: "binary" });
  fc.assert(
    fc.property(json, json, fc.constantFrom(0, 2), fc.boolean(), (before, after, spaces, isSame) => {
      const value = JSON.parse(JSON.stringify({ 1: isSame ? before : after }));
      expect(JSON.parse(rewriteJson(JSON.stringify({ 1: before }, null, spaces), value))).toEqual(value);
    }),
    { numRuns: 500 },
  );
});

test("the scanner accepts the same structures as JSON.parse", () => {
  const token = fc.constantFrom("{", "}", "[", "]", ",", ":", '"a"', '"\\""', '"', " 1 ", "\n");
  fc.assert(
    fc.property(fc.constantFrom("[", "{"), fc.array(token, { maxLength: 6 }), (open, tokens) => {
      const text = open + tokens.join("") + (open === "[" ? "]" : "}");
      fc.pre(!/\\""/.test(text) || !tokens.includes('"'));
      expect(readJson(Buffer.from(text), 0)?.root.end === text.length).toBe(tryParse(text) !== undefined);
    }),
    { numRuns: 5000, seed: 1 },
  );
});
