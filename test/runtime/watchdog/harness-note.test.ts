import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { writeHarnessNote } from "../../../runtime/watchdog/harness-note.ts";
import { temporaryFolder } from "../../support/folders.ts";

test.each([
  ["tasks/a.output", "so far\n\nKilled.\n"],
  ["data.csv", "so far\n"],
])("a command whose stderr is %s then has %j there", async (name, text) => {
  const file = path.join(temporaryFolder({ [name]: "so far\n" }), name);
  const child = spawn("sh", ["-c", 'exec 2>>"$0"; echo ready; read line', file]);
  onTestFinished(() => child.kill());
  await once(child.stdout, "data");
  writeHarnessNote([{ pid: child.pid, commandId: "h-1", isHarnessChild: true }], "h-1", "Killed.");
  expect(fs.readFileSync(file, "utf8")).toBe(text);
});
