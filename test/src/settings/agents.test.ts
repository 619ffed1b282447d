import { expect, test } from "vitest";
import { parseSettings } from "../../../src/settings/parse.ts";
import { settingsFor } from "../../../src/settings/schema.ts";

const { settings } = parseSettings(`{
  breaker: { mode: "observe", retries: 3 },
  caps: { exempt: ["read"], exec: { lines: 9 } },
  Agents: [
    { match: "Coder", breaker: { Mode: "ON" }, caps: { exempt: [], exec: { bytes: 999 } } },
    { match: "*", mode: "observe", stuck: { mode: "off" } },
  ],
}`);

test("the first entry that matches changes what it names, and nothing else", () => {
  const coder = settingsFor(settings, "coder");
  expect(coder).toMatchObject({ mode: "on", breaker: { mode: "on", retries: 3 }, stuck: { mode: "on" } });
  expect(coder.caps).toEqual({ ...settings.caps, exempt: [], exec: { lines: 9, bytes: 999 } });
  expect(settingsFor(settings, "other")).toMatchObject({ mode: "observe", stuck: { mode: "off" } });
});

test("an unknown agent gets the settings for all, and nothing is merged twice", () => {
  expect(settingsFor(settings, undefined)).toBe(settings);
  expect(settingsFor(settings, "coder")).toBe(settingsFor(settings, "coder"));
  expect(settingsFor(settings, "coder").watchdog).toBe(settings.watchdog);
});

test("an entry can't switch on a guard that is off", () => {
  const off = parseSettings('{ mode: "off", agents: [{ match: "*", mode: "on" }] }').settings;
  expect(settingsFor(off, "main").mode).toBe("off");
});

test.each([
  ["breaker: { retrys: 2 }", "there is no setting agents.0.breaker.retrys; did you mean agents.breaker.retries?"],
  ["caps: { exec: { bytes: 1 } }", "agents.0.caps.exec.bytes must be >=256, not 1"],
  [
    "watchdog: { sampleSeconds: 1 }",
    "agents.0.watchdog.sampleSeconds can't be set for some agents only; move it to watchdog.sampleSeconds",
  ],
  ["alert: {}", "agents.0.alert can't be set for some agents only; move it to alert"],
])("%s is a mistake, and the rest of its entry stands", (text, cause) => {
  const parsed = parseSettings(`{ agents: [{ match: "a", mode: "observe",\n${text} }] }`);
  expect(parsed.problems).toEqual([{ line: 2, cause, forcesObserve: false }]);
  expect(settingsFor(parsed.settings, "a").mode).toBe("observe");
});
