import fs from "node:fs";
import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { liveSettings, loadSettings, settingsFile } from "../../../src/settings/file.ts";
import { parseSettings } from "../../../src/settings/parse.ts";
import { defaultSettings } from "../../../src/settings/schema.ts";
import { temporaryFolder } from "../../support/folders.ts";

afterEach(() => vi.useRealTimers());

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
  expect(parseSettings(text)).toEqual({ settings: defaultSettings(), problems: [] });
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
  expect(parseSettings(text).problems).toEqual([{ line, cause: expect.stringContaining(cause) }]);
});

test("a wrong setting doesn't undo the right ones", () => {
  const { settings } = parseSettings("{ mode: 'observe', colour: 1, breaker: { retries: 'x', preset: 'eager' } }");
  expect(settings).toMatchObject({ mode: "observe", breaker: { retries: 1, preset: "eager" } });
});

test("a mistake after an item that was dropped is told with its own line and place", () => {
  const { problems } = parseSettings("{ agents: [\n{ mode: 'off' },\n{ match: 'a' },\n{ match: 'b', mode: 'of' }] }");
  expect(problems.at(-1)).toEqual({ line: 4, cause: expect.stringContaining("agents.2.mode") });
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
      const { settings, problems } = parseSettings(text);
      expect(Boolean(settings) || problems.length > 0).toBe(true);
    }),
    { numRuns: 500 },
  );
});

test("a file that is too large is refused by name", () => {
  const state = temporaryFolder({ "llm-stream-guard.json": " ".repeat(300_000) });
  expect(loadSettings(state).problems).toEqual([expect.stringMatching(/llm-stream-guard\.json: .*256 KB/)]);
});

test("settings follow their file, and a half-saved one keeps the last good and is told once", () => {
  vi.useFakeTimers();
  const state = temporaryFolder();
  const told = [];
  const settings = liveSettings(state, (problems) => told.push(problems));
  const modeAfter = (text) => {
    if (text) fs.writeFileSync(settingsFile(state), text);
    vi.advanceTimersByTime(1100);
    return settings().mode;
  };
  const texts = [undefined, "{ mode: 'observe' }", "{ mode: 'of", undefined, "{ mode: 'off' }"];
  expect(texts.map(modeAfter)).toEqual(["on", "observe", "observe", "observe", "off"]);
  expect(told).toEqual([[expect.stringContaining("line 1: invalid end of input")]]);
});
