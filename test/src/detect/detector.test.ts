import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { createLoopDetector } from "../../../src/detect/detector.ts";
import { cutOf } from "../../support/cuts.ts";
import {
  asToolArgs,
  chineseProse,
  fenced,
  LOOPS,
  OPENING,
  prose,
  REPETITIVE_WORK,
  threeTimes,
  times,
} from "../../support/texts.ts";

const SENTENCE = "Perhaps the second copy overrides the first one. ";

describe.each(Object.entries(LOOPS))("a loop of %s", (_, text) => {
  test("is cut in text", () => expect(cutOf(text)?.at).toBeLessThan(16_000));
  test("is cut in reasoning", () => expect(cutOf(text, { channel: "thinking" })).toBeDefined());

  test("is cut no later by eager, and later by careful", () => {
    const [eager, balanced, careful] = ["eager", "balanced", "careful"].map(
      (preset) => cutOf(text, { preset })?.at ?? Infinity,
    );
    expect(eager).toBeLessThanOrEqual(balanced);
    expect(balanced).toBeLessThan(careful);
  });
});

describe.each(Object.entries(REPETITIVE_WORK))("%s", (_, text) => {
  test.each(["text", "thinking"])("passes in %s", (channel) => expect(cutOf(text, { channel })).toBeUndefined());
  test("passes in a file", () => expect(cutOf(asToolArgs(text), { channel: "tool-args" })).toBeUndefined());
  test("passes with CRLF", () => expect(cutOf(text.replaceAll("\n", "\r\n"))).toBeUndefined());
});

describe("healthy text", () => {
  test.each([prose, chineseProse])("passes at a million characters", (write) => {
    expect(cutOf(write(1_000_000))).toBeUndefined();
  });

  test.each([200, 500, 900, 3000, 20_000])("of %i characters passes when written three times", (length) => {
    expect(cutOf(threeTimes(prose(length)))).toBeUndefined();
    expect(cutOf(threeTimes(chineseProse(length)))).toBeUndefined();
  });

  test("that quotes itself passes when written three times", () => {
    const quoted = prose(1500, 2);
    expect(
      cutOf(threeTimes(`${prose(600, 3)}\n${quoted}\n${prose(600, 4)}\n${quoted}\n${prose(300, 5)}`)),
    ).toBeUndefined();
  });

  test("doesn't delay the cut of a loop that follows it", () => {
    const { at, onset } = cutOf(prose(600_000) + SENTENCE.repeat(100));
    expect(at - 600_000).toBeLessThan(1000);
    expect(Math.abs(onset - 600_000)).toBeLessThan(2 * SENTENCE.length);
  });
});

describe("a verdict", () => {
  test.each([
    ["one character", "cycle"],
    ["mixed whitespace", "blank"],
    ["one sentence", "echo"],
    ["a whole page", "stale"],
    ["a sentence with a counter", "template"],
    ["one frame with ever new words", "rut"],
  ])("on %s names the signal %s", (kind, signal) => expect(cutOf(LOOPS[kind]).signal).toBe(signal));

  test("gives the start of the second copy, the unit and the ratio", () => {
    const { onset, unit, ratio } = cutOf(LOOPS["one word"]);
    expect(onset).toBe(OPENING.length + "again ".length);
    expect(unit).toHaveLength("again ".length);
    expect("again again ").toContain(unit);
    expect(ratio).toBeGreaterThan(10);
  });

  test("holds whole characters", () => {
    for (const lead of ["", "a"]) expect(cutOf(lead + LOOPS["one emoji"]).unit).toBe("🙂");
  });

  test("is returned again, whatever follows", () => {
    const detector = createLoopDetector();
    const verdict = detector.push(LOOPS["one word"]);
    expect(verdict).toBeDefined();
    expect(detector.push(prose(5000))).toBe(verdict);
  });

  test("doesn't depend on how the text was split", () => {
    const texts = [...Object.values(LOOPS), ...Object.values(REPETITIVE_WORK)];
    const sizes = fc.array(fc.integer({ min: 1, max: 700 }), { minLength: 1, maxLength: 8 });
    fc.assert(
      fc.property(
        fc.constantFrom(...texts),
        fc.constantFrom("text", "thinking", "tool-args"),
        sizes,
        (plain, channel, steps) => {
          const text = channel === "tool-args" ? asToolArgs(plain) : plain;
          const detector = createLoopDetector({ channel });
          for (let at = 0, turn = 0; at < text.length; turn++) {
            const size = steps[turn % steps.length];
            detector.push(text.slice(at, at + size));
            at += size;
          }
          expect(detector.push("")).toEqual(createLoopDetector({ channel }).push(text));
        },
      ),
      { numRuns: 200 },
    );
  });
});

describe("tool arguments", () => {
  test.each(["one character", "mixed whitespace", "one line", "one sentence", "a paragraph", "a long argument"])(
    "that loop on %s are cut",
    (kind) => expect(cutOf(asToolArgs(LOOPS[kind]), { channel: "tool-args" })?.at).toBeLessThan(16_000),
  );

  test("are judged with their escapes decoded", () => {
    const escaped = asToolArgs("好的".repeat(5000)).replace(
      /[^ -~]/g,
      (wide) => `\\u${wide.charCodeAt(0).toString(16)}`,
    );
    expect(cutOf(escaped, { channel: "tool-args" }).unit).toMatch(/^(好的|的好)$/);
  });

  test("may hold a page of identical placeholders", () => {
    const card = `<div class="card">\n  <h3>Title</h3>\n  <p>${prose(120)}</p>\n  <a href="#">Read more</a>\n</div>\n`;
    expect(cutOf(asToolArgs(card.repeat(12)), { channel: "tool-args" })).toBeUndefined();
  });
});

describe.each([
  [
    "a block of code",
    "cycle",
    times(30, (line) => `  const item${line} = load("${prose(12, line)}");\n`, "").repeat(20),
  ],
  ["a block of numbers", "cycle", times(90, (index) => `${index ** 3 % 9973}, `, "").repeat(50)],
  ["objects that only open", "nesting", times(200, (depth) => `${"  ".repeat(depth)}"${prose(8, depth)}": {`)],
])("a loop of %s", (_, signal, text) => {
  test.each([
    ["a fence", fenced(text), "text"],
    ["a file", asToolArgs(text), "tool-args"],
  ])("is cut in %s", (_, written, channel) => {
    expect(cutOf(written.slice(0, 16_000), { channel })?.signal).toBe(signal);
  });
});

test("a line of wide letters is cut as soon as one that says as much in others", () => {
  expect(cutOf(LOOPS["a Japanese line"]).at).toBeLessThan(1000);
});

describe("the leash", () => {
  test("is no longer for a count that a paragraph only mentions", () => {
    expect(
      cutOf(`The wheel turns 725 times a mile. ${prose(300).replaceAll("\n", "")}\n${"0".repeat(2000)}`),
    ).toBeDefined();
  });

  test("multiplies what is tolerated", () => {
    const [once, tenfold] = [1, 10].map((leash) => cutOf(LOOPS["one character"], { leash }).at);
    expect(tenfold / once).toBeGreaterThan(8);
  });

  test("is longer in a fence, and short again after it", () => {
    const run = "total = total + weigh(first, second, third) * scale(first)\n".repeat(30);
    expect(cutOf(fenced(run))).toBeUndefined();
    expect(cutOf(fenced("x") + run)).toBeDefined();
  });

  test("ends even for a reply that announces its repeats", () => {
    expect(cutOf(`Here it is 1000000 times: ${"again ".repeat(10_000)}`)?.at).toBeLessThan(16_000);
  });
});

describe("the ratio preset", () => {
  test("cuts at its first check past 4,000 bytes, whatever the leash", () => {
    for (const leash of [1, 20]) {
      expect(cutOf(LOOPS["one sentence"], { preset: "ratio", leash })).toMatchObject({ signal: "ratio", at: 4096 });
    }
  });

  test("takes other numbers", () => {
    expect(cutOf(LOOPS["one sentence"], { preset: "ratio", ratio: { startBytes: 1000 } }).at).toBe(1024);
  });
});

test.each([
  [{ channel: "reasoning" }, 'Expected channel to be one of text, thinking, tool-args, but got "reasoning".'],
  [{ preset: "fast" }, 'Expected preset to be one of careful, balanced, eager, ratio, but got "fast".'],
  [{ leash: 0 }, "Expected leash to be a number above 0, but got the number 0."],
  [{ leash: Number.NaN }, "got the number NaN"],
  [{ leash: "2" }, "got the string 2"],
])("%o is refused", (options, message) => expect(() => createLoopDetector(options)).toThrow(message));
