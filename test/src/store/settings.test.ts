import fs from "node:fs";
import { afterEach, expect, test, vi } from "vitest";
import { storePath } from "../../../src/store/folder.ts";
import { liveSettings, loadSettings, settingsFile } from "../../../src/store/settings.ts";
import { temporaryFolder } from "../../support/folders.ts";

afterEach(() => vi.useRealTimers());

/** The settings of a gateway that starts with this text, or with no file. */
function startWith(state, text) {
  if (text === undefined) fs.rmSync(settingsFile(state));
  else fs.writeFileSync(settingsFile(state), text);
  return liveSettings(state, () => {}, true)();
}

test("UTF-16 with a byte order mark is read, in either byte order", () => {
  const bytes = Buffer.from('\uFEFF{ "stuck": { "warnAfter": 9 } }\r\n', "utf16le");
  for (const content of [bytes, Buffer.from(bytes).swap16()]) {
    const loaded = loadSettings(temporaryFolder({ "llm-stream-guard.json": content }));
    expect(loaded).toMatchObject({ settings: { mode: "on", stuck: { warnAfter: 9 } }, problems: [] });
  }
});

test("a file that can't be read is named, and the guard only observes", () => {
  const state = temporaryFolder();
  startWith(state, "{}");
  expect(startWith(state, " ".repeat(300_000)).mode).toBe("observe");
  expect(loadSettings(state).problems).toEqual([expect.stringMatching(/guard\.json: .*256 KB.*only observes/)]);
  fs.rmSync(settingsFile(state));
  fs.symlinkSync("not-mounted", settingsFile(state));
  expect(loadSettings(state).settings.mode).toBe("observe");
});

test("a private copy stands in for a broken file after a restart, and goes when the file is deleted", () => {
  const state = temporaryFolder();
  const copy = storePath(state, "last-good-settings.json");
  const broken = "{ stuck: { mode: 'off' } breaker: { retries: 4 } }";
  expect(startWith(state, broken).mode).toBe("observe");
  startWith(state, "{ Stuck: { mode: 'OFF' }, breaker: { retries: 3 } }");
  expect(fs.statSync(copy).mode & 0o777).toBe(0o600);
  expect(startWith(state, broken)).toMatchObject({ mode: "on", stuck: { mode: "off" }, breaker: { retries: 3 } });
  expect(startWith(state, "{ mode: 'off' stuck: {} }")).toMatchObject({ mode: "observe", breaker: { retries: 3 } });
  expect(startWith(state, undefined).mode).toBe("on");
  expect(fs.existsSync(copy)).toBe(false);
  expect(startWith(state, "{").mode).toBe("observe");
});

test("settings follow their file, and a half-saved one is reported once", () => {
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
