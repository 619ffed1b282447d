import fc from "fast-check";
import { expect, test } from "vitest";
import { parseSettings } from "../../../src/settings/parse.ts";
import { defaultSettings } from "../../../src/settings/schema.ts";

const CLEAN = '{\n  "mode": "observe",\n  "breaker": { "ratio": { "cutAbove": 12 } }\n}\n';

test.each([
  ["a BOM", `\uFEFF${CLEAN}`],
  ["CRLF", CLEAN.replaceAll("\n", "\r\n")],
  ["comments and loose commas", "// mine\n\n{ mode: 'observe', /* why */ breaker: { ratio: { cutAbove: 12, }, }, }"],
  ["other letter case", '{ Mode: "OBSERVE", BREAKER: { ratio: { cut_above: 12 } } }'],
])("a file with %s means the same as a clean one", (_, text) => {
  expect(parseSettings(text)).toEqual(parseSettings(CLEAN));
  expect(parseSettings(text)).toMatchObject({
    problems: [],
    settings: { mode: "observe", breaker: { ratio: { cutAbove: 12 } } },
  });
});

test.each(["", "\uFEFF\r\n", "// nothing yet\n/* at all */"])("%j means the defaults", (text) => {
  expect(parseSettings(text)).toEqual({ settings: defaultSettings(), problems: [], good: {} });
});

test.each([
  ["{\n  breaker: {\n    retrys: 2 } }", 3, "there is no setting breaker.retrys; did you mean breaker.retries?"],
  ["{\n  preset: 'eager' }", 2, "did you mean breaker.preset?"],
  ["{ // retries: 1\n  breaker: {\n\n    retries: '2' } }", 4, 'breaker.retries must be number, not "2"'],
  ["{ breaker: { retries: 1.5 } }", 1, "must be a whole number"],
  ["{ breaker: { retries: -1 } }", 1, "must be >=0"],
  ["{ breaker: { models: [{ match: 'a' },\n { preset: 'eager' }] } }", 1, "breaker.models.1.match is missing"],
  ["{ mode: 'on',\n  Mode: 'off' }", 2, "also set on line 1"],
  ["{\n  mode: 'on'\n  breaker: {} }", 3, "invalid character 'b'"],
  ["{ version: 2 }", 1, "version must be 1"],
  ["[]", 1, "one object"],
])("%j is told with its line and cause", (text, line, cause) => {
  expect(parseSettings(text).problems).toMatchObject([{ line, cause: expect.stringContaining(cause) }]);
});

test("a wrong setting doesn't undo the right ones", () => {
  const { settings } = parseSettings("{ mode: 'observe', colour: 1, breaker: { retries: 'x', preset: 'eager' } }");
  expect(settings).toMatchObject({ mode: "observe", breaker: { retries: 1, preset: "eager" } });
});

test("a mistake after an item that was dropped is told with its own line and place", () => {
  const { problems } = parseSettings("{ agents: [\n{ mode: 'off' },\n{ match: 'a' },\n{ match: 'b', mode: 'of' }] }");
  expect(problems.at(-1)).toMatchObject({ line: 4, cause: expect.stringContaining("agents.2.mode") });
});

test("an alert command with a wrong word is not run without it", () => {
  const { settings } = parseSettings("{ alert: { command: ['send', '--target', 4711, '--message'], perHour: 2 } }");
  expect(settings.alert).toMatchObject({ command: [], perHour: 2 });
});

test("no text makes the parser throw, or pass in silence", () => {
  const key = fc.constantFrom(
    "mode",
    "breaker",
    "models",
    "match",
    "caps",
    "watchdog",
    "ratio",
    "__proto__",
    "constructor",
    "x",
  );
  const texts = fc.oneof(
    fc.string(),
    fc.object({ key, maxDepth: 3 }).map((value) => JSON.stringify(value)),
  );
  fc.assert(
    fc.property(texts, (text) => {
      const { good, problems } = parseSettings(text, { breaker: { models: [{ match: "a" }] } });
      expect(Boolean(good) || problems.length > 0).toBe(true);
    }),
    { numRuns: 200 },
  );
});

test.each([
  "{ mode: false }",
  "{ mode: 'obsrve' }",
  "{ mdoe: 'obsrve' }",
  "{ modus: 'observe' }",
  "{ stuck: { mode: 0 } }",
  "{ stuck: false }",
  "{ stuck: 'off' }",
  "{ enabled: false }",
  "{ 'breaker.mode': 'watch' }",
  "{ braeker: { mode: 'observe' } }",
  "{ agents: [{ mode: 'observe' }] }",
  "{ agents: { coder: { mode: 'off' } } }",
  "{ breaker: { models: [{ match: 4, mode: 'off' }] } }",
  "{ mode: 'observe', mode: 'on' }",
  "{ stuck: { mode: 'off' }, stuck: { warnAfter: 9 } }",
  "{ mode: 'observe'\n stuck: {} }",
  "{ stuck: {} mode: false }",
  "mode = observe",
  Buffer.from("{ mode: 'observe' }", "utf16le").toString(),
])("after a file that left the guard on, %j makes it only observe", (text) => {
  const { settings, good } = parseSettings(text, { mode: "on" });
  expect([settings.mode, good]).toEqual(["observe", undefined]);
});

test.each([
  "{ colour: false }",
  "{ stuck: { warnAfter: false } }",
  "{ note: 'mine' }",
  "{ stuck: { mode: 'off' }, stuck: { mode: 'off' } }",
  "{ // mode: 'observe'\n mode: 'on' stuck: {} }",
])("%j has a mistake, and leaves the guard on", (text) => {
  expect(parseSettings(text, {})).toMatchObject({
    settings: { mode: "on" },
    problems: { 0: { line: expect.anything() } },
  });
});

test("a mistake never raises the mode from off", () => {
  for (const text of ["{ mode: 'off', stuck: { mode: 1 } }", "{ mode: 'of' }", "{ mode: 'off'"])
    expect(parseSettings(text, { mode: "off" }).settings.mode).toBe("off");
});

test("a wrong setting keeps its last good value, also in an entry that has moved", () => {
  const agent = (match, retries) => ({ match, breaker: { retries } });
  const lastGood = { stuck: { warnAfter: 9 }, alert: { command: ["a"] }, agents: [agent("a", 2), agent("b", 3)] };
  const written = { stuck: { warnAfter: "8", endAfter: 7 }, alert: { command: ["b", 1] }, agents: [agent("b", -1)] };
  expect(parseSettings(JSON.stringify(written), lastGood).settings).toMatchObject({
    mode: "on",
    stuck: { warnAfter: 9, endAfter: 7 },
    alert: { command: ["a"] },
    agents: [agent("b", 3)],
  });
});
