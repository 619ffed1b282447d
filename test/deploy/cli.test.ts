import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder } from "../support/folders.ts";
import { newInstall } from "../support/install.ts";

test("every command's help has an example", async () => {
  const install = newInstall();
  const commands = (await install.guard(["--help"])).stdout.split("Commands:")[1].match(/(?<=^ {2})(?!help)\w+/gm);
  expect(commands).toEqual([
    "deploy",
    "status",
    "spend",
    "pause",
    "resume",
    "runs",
    "stop",
    "report",
    "events",
    "allow",
    "scan",
    "alert",
    "uninstall",
    "watchdog",
    "demo",
  ]);
  for (const command of commands) {
    expect((await install.guard([command, "--help"])).stdout).toMatch(new RegExp(`Examples?:\\n.*guard ${command}`));
  }
});

test.each([[[]], [["deplyo"]], [["deploy", "--plugn"]], [["deploy", "now"]]])("%j is wrong usage", async (args) => {
  expect((await newInstall().guard(args)).exitCode).toBe(2);
});

test("the demo shows each layer at work, touches no real state, and cleans up", async () => {
  const install = newInstall();
  const TMPDIR = temporaryFolder();
  const { exitCode, stdout } = await install.guard(["demo"], {
    cwd: install.root,
    env: { TMPDIR, OPENCLAW_STATE_DIR: install.state },
  });
  expect(exitCode).toBe(0);
  expect(stdout).toMatch(/220 steps, \$99\.00 +112 steps, \$50\.40\n.*\$99\.00 +0 steps.*\n.*is answered +is answered/);
  expect(fs.readFileSync(path.join(install.root, "llm-stream-guard-demo.html"), "utf8")).toMatch(
    /1 thing to look at.*inbox triage.* cost \$50\.40.*A usual day.*Cut the looping reply/s,
  );
  expect(stdout).toMatch(/table +arrives whole +arrives whole\n.*\n +the answer +never comes +"The backup/);
  expect(stdout).toMatch(/the full log +none +200,000 lines/);
  expect(stdout).toMatch(
    /looks 40 times +looks 40 times\n.*at full speed +slowed from look 35\n.*runs 40 times +runs 11 times\n +LLM Stream Guard ended/,
  );
  if (process.platform === "linux")
    expect(stdout).toMatch(/finishes +finishes, at low priority\n.*is never stopped +killed after/);
  expect([fs.readdirSync(install.state), fs.readdirSync(TMPDIR)]).toEqual([[], []]);
});
