import fc from "fast-check";
import JSON5 from "json5";
import { expect, test } from "vitest";
import { addTo, removeFrom } from "../../../deploy/plugin/config-text.ts";

const ENTRY = { path: ["plugins", "entries", "guard"], value: { enabled: true } };
const ITEM = { path: ["plugins", "allow"], item: "guard" };

const gap = fc.constantFrom("", " ", "\n", "\n  ", "\n\n\t", " // a, {note}\n  ", "/* a,\n] */", " /* x */ ");
const listed = (open, close, members) =>
  fc.tuple(members, fc.array(gap, { minLength: 12, maxLength: 12 }), fc.boolean()).map(([all, gaps, hasComma]) => {
    const inner = all.map((member, i) => gaps[2 * i] + member + gaps[2 * i + 1]).join(",");
    return `${open}${inner}${hasComma && inner ? "," : ""}${gaps.at(-1)}${close}`;
  });
const property = (key, value) =>
  fc.tuple(fc.constantFrom("", "'", '"'), value).map(([quote, text]) => `${quote}${key}${quote}: ${text}`);
const object = (...properties) =>
  listed(
    "{",
    "}",
    fc.tuple(...properties).chain((all) => fc.shuffledSubarray(all)),
  );
const scalar = fc.constantFrom("1", "'a, }'", '"// no comment"', "0x10", "+.5", "null", "'😀'");
const configs = fc
  .tuple(
    fc.constantFrom("", "\uFEFF", "// Notes.\n"),
    object(
      property("gateway", object(property("port", scalar))),
      property(
        "plugins",
        object(
          property("entries", object(property("other", object(property("enabled", scalar))))),
          property("allow", listed("[", "]", fc.subarray(["'a'", '"b"']))),
        ),
      ),
    ),
    fc.constantFrom("\n", "\r\n"),
  )
  .map(([start, text, newline]) => `${start}${text}\n`.replaceAll("\n", newline));

test("in any layout, both additions mean what they should, and come out to the byte", () => {
  fc.assert(
    fc.property(configs, (text) => {
      const first = addTo(text, ENTRY);
      const second = addTo(first.text, ITEM);
      const { plugins = {}, ...rest } = JSON5.parse(text);
      expect(JSON5.parse(second.text)).toEqual({
        ...rest,
        plugins: {
          entries: { ...plugins.entries, guard: { enabled: true } },
          allow: ["guard", ...(plugins.allow ?? [])],
        },
      });
      expect([addTo(second.text, ENTRY).kind, addTo(second.text, ITEM).kind]).toEqual(["present", "present"]);
      expect(removeFrom(removeFrom(second.text, ITEM, second.depth), ENTRY, first.depth)).toBe(text);
    }),
    { numRuns: 1000 },
  );
});

test("what the owner has since put beside the entry stays", () => {
  const { text, depth } = addTo("{\n  a: 1,\n}\n", ENTRY);
  const edited = text.replace('"entries": {', '"entries": { mine: {},');
  expect(JSON5.parse(removeFrom(edited, ENTRY, depth))).toEqual({ a: 1, plugins: { entries: { mine: {} } } });
});

test("a config that the gateway has rewritten as strict JSON stays strict JSON", () => {
  const rewritten = JSON.stringify({ a: 1, plugins: { entries: { guard: { enabled: true } } } }, null, 2);
  expect(removeFrom(rewritten, ENTRY, 0)).toBe(JSON.stringify({ a: 1 }, null, 2));
});
