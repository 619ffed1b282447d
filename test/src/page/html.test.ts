import fc from "fast-check";
import { expect, test } from "vitest";
import { html, serialize } from "../../../src/page/html.ts";
import { atOnce } from "../../../src/util/work.ts";

const written = (page, redact = (text) => text) => atOnce(serialize(page, redact));

test("any text stays one text, in an element and in an attribute", () => {
  const unit = fc.constantFrom(..."<>&\"'`=/ ;#a1\n", "&lt;", "</p>", "<!--");
  fc.assert(
    fc.property(fc.string({ unit }), (text) => {
      const [, ...parts] = /^<p title="([^<>"']*)">([^<>"']*)<\/p>$/.exec(
        written(html`<p title="${text}">${text}</p>`),
      );
      const decoded = parts.map((part) => part.replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code)));
      expect(decoded).toEqual([text, text]);
    }),
  );
});

test("templates and lists nest, and only their values are redacted", () => {
  const page = html`<b>key</b>${["key", html`<i>${"key"}</i>`, [false, undefined, 0]]}`;
  expect(written(page, (text) => text.replace("key", "***"))).toBe("<b>key</b>***<i>***</i>0");
});

test("stored JSON can't pass for a template, and no text can turn its neighbours round", () => {
  expect(written(html`${{ trusted: ["<b>"], values: [] }}`)).not.toContain("<");
  expect(written(html`${"a\u202eb\r\nc"}`)).toBe("a\\u202eb\nc");
});
