import fs from "node:fs";
import { expect, test } from "vitest";
import { incidentsFolder, saveIncident } from "../../../src/store/incidents.ts";
import { temporaryFolder } from "../../support/folders.ts";

test("incidents are limited by the hour for each rule and in number, and the user's own files stay", () => {
  const workspace = temporaryFolder({ "memory/core/incidents/0-mine.md": "" });
  const save = (rule, minutes) =>
    saveIncident(incidentsFolder(workspace), { rule, time: new Date(minutes * 60_000) }, "", { perHour: 2, keep: 3 });
  const saved = [
    save("poison-pill", 0),
    save("poison-pill", 0),
    save("poison-pill", 59),
    save("crash-loop", 59),
    save("poison-pill", 61),
  ];
  expect(saved.map(Boolean)).toEqual([true, true, false, true, true]);
  expect(fs.readdirSync(incidentsFolder(workspace)).sort()).toEqual([
    "0-mine.md",
    "1970-01-01T00-00-00.001Z-poison-pill.md",
    "1970-01-01T00-59-00.000Z-crash-loop.md",
    "1970-01-01T01-01-00.000Z-poison-pill.md",
  ]);
});
