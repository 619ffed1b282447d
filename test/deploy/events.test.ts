import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { capToolResult } from "../../src/index.ts";
import { overlay } from "../../src/settings/agents.ts";
import { parseSettings } from "../../src/settings/parse.ts";
import { settingsFor } from "../../src/settings/schema.ts";
import { inGateway, seq } from "../support/commands.ts";
import { writeFiles } from "../support/folders.ts";
import { newInstall } from "../support/install.ts";

const line = (hoursAgo, event) =>
  `${JSON.stringify({ version: 1, time: new Date(Date.now() - hoursAgo * 3_600_000), pid: 1, ...event })}\n`;
const LOOP = { event: "loop", outcome: "ended", attempt: 1, channel: "text", chars: 900, model: "m\u202e\u009b" };
const STUCK = { event: "stuck", model: "m", repeated: "ls", times: 4, agent: "main" };

function withEvents(settings = {}) {
  const install = newInstall();
  const file = path.join(install.state, "cut.txt");
  const log = [
    line(900, { ...LOOP, id: "0000000a", agent: "coder", session: "agent:coder:1", file }),
    line(30, LOOP),
    line(3, { ...STUCK, id: "0000000b", outcome: "warned" }),
    line(2, { ...STUCK, id: "0000000c", outcome: "ended" }),
    line(1, { id: "0000000d", event: "runaway", rule: "memory-leak", outcome: "killed", agent: "coder" }),
  ];
  writeFiles(install.state, {
    "cut.txt": `A start. ${"psql://me:opensesame@db \u001b[2J\n".repeat(400)}`,
    "llm-stream-guard/audit.jsonl": log.join(""),
    "llm-stream-guard.json": JSON.stringify(settings),
  });
  return { ...install, json: async (...args) => JSON.parse((await install.guard([...args, "--json"])).stdout) };
}

test("it lists a week, newest last, and an entry of 0.1.0 gets an id that finds it", async () => {
  const install = withEvents();
  const lines = (await install.guard(["events"])).stdout.split("\n");
  expect(lines).toEqual(
    [/Cut the looping/, /0b {2}Warned.*agent main/, /Ended/, /Killed/].map((pattern) => expect.stringMatching(pattern)),
  );
  expect(await install.json("events", lines[0].split("  ")[1])).toMatchObject([LOOP]);
});

test.each([
  [["--agent", "CODER"], 1],
  [["--agent", "c*", "--since", "10w"], 2],
  [["--agent", "unknown"], 1],
  [["--since", "30m"], 0],
])("%j leaves %i", async (args, amount) => expect(await withEvents().json("events", ...args)).toHaveLength(amount));

test("one event shows its evidence, a redacted excerpt and its setting, however old it is", async () => {
  const { stdout } = await withEvents().guard(["events", "0000000A."]);
  expect(stdout).toMatch(/chars +900.*\| psql:\/\/\[redacted\]@db \\u001b.*To let it pass.*"match":"coder"/s);
  expect(stdout).not.toContain("opensesame");
});

test.each([
  ["events"],
  ["events", "--json"],
  ["events", "0000000a"],
  ["events", "0000000a", "--json"],
  ["report", "--json"],
])("what a model wrote is inert in %s %s %s", async (...args) => {
  const { stdout } = await withEvents().guard(args);
  expect(stdout).toContain("m\\u202e\\u009b");
  expect(stdout.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202e]/u);
});

test("an id that is not there is an error", async () => {
  expect(await withEvents().guard(["events", "ffff"])).toMatchObject({ exitCode: 1, stdout: "" });
});

test("a setting is valid, is for its agent alone, and keeps what that agent had", async () => {
  const models = [{ match: "x", mode: "off" }];
  const install = withEvents({ stuck: { models }, agents: [{ match: "*", caps: { preset: "strict" } }] });
  async function settingsAfter(id, agent) {
    const [{ setting }] = await install.json("events", id);
    const { settings, problems } = parseSettings(JSON.stringify(setting));
    expect([problems, settings.agents[0].match]).toEqual([[], agent]);
    return settingsFor(settings, agent);
  }
  expect((await settingsAfter("0000000c", "main")).stuck.models).toEqual([{ match: "m", mode: "observe" }, ...models]);
  expect(await settingsAfter("0000000d", "coder")).toMatchObject({
    watchdog: { memoryLeak: { action: "report" } },
    caps: { preset: "strict" },
  });
});

test("merged into the file, a setting leaves the other agents theirs, and its own agent one entry", async () => {
  const agents = [
    { match: "main", mode: "observe" },
    { match: "Coder", caps: { preset: "strict" } },
  ];
  const [{ setting }] = await withEvents({ agents }).json("events", "0000000d");
  expect(overlay({ agents }, setting).agents).toEqual([
    { match: "coder", caps: { preset: "strict" }, watchdog: { memoryLeak: { action: "report" } } },
    agents[0],
  ]);
});

test("the limit that lets one output pass cuts none that passed before", async () => {
  const cap = { id: "0a", event: "cap", outcome: "cut", tier: "process", tool: "exec", bytes: 17_000, keptOutBytes: 9 };
  const log = line(1, cap) + line(1, { ...cap, id: "0b", bytes: 900_000 });
  const { guard } = newInstall({ stateFiles: { "llm-stream-guard/audit.jsonl": log } });
  const [{ setting }] = JSON.parse((await guard(["events", "0a", "--json"])).stdout);
  const diff = { tool: "exec", args: { command: "git diff" }, text: seq(1, 6000) };
  expect([capToolResult(diff).isCut, capToolResult(diff, setting.caps).isCut]).toEqual([false, false]);
  expect((await guard(["events", "0b"])).stdout).toContain("The gateway itself passes on");
});

test("a misspelt agent or profile doesn't read as a quiet night", async () => {
  const { guard } = withEvents();
  expect((await guard(["events", "--agent", "codr"])).stdout).toContain("There are some of: coder, main, unknown.");
  expect((await guard(["events", "--profile", "wrk"])).stdout).toMatch(/^Nothing is recorded in .*openclaw-wrk/);
});

test.each([
  [9000, "balanced"],
  [9000, "strict"],
  [90_000, "balanced"],
])("the setting shown for a flood of %i lines under %s lets it pass", async (lines, preset) => {
  const script = `done((await shell("seq 1 ${lines}")).stdout)`;
  const { state, events } = await inGateway(script, { settings: { caps: { preset } } });
  const shown = await newInstall().guard(["events", events[0].id, "--json"], { env: { OPENCLAW_STATE_DIR: state } });
  const [{ setting, log, command, excerpt }] = JSON.parse(shown.stdout);
  expect([fs.readFileSync(log, "utf8"), command]).toEqual([seq(1, lines), `seq 1 ${lines}`]);
  expect(seq(lines / 3, (2 * lines) / 3)).toContain(`\n${excerpt}\n`);
  expect((await inGateway(script, { settings: { caps: { preset, ...setting.caps } } })).seen).toBe(seq(1, lines));
});

test("report counts by agent, and a run that is warned and then ended once", async () => {
  const install = withEvents();
  const { stdout } = await install.guard(["report"]);
  expect(stdout).toMatch(/Stuck runs.*warned +ended\n +m +1 +1\n/);
  expect(stdout).toMatch(/By agent.*\n +coder +0 +0 +0 B +0 +1\n +main +0 +1 +0 B +0 +0\n +unknown +1 +0/);
});

test("events and report name a job that an earlier release recorded only by its session", async () => {
  const { guard } = newInstall({
    stateFiles: {
      "cron/jobs.json": JSON.stringify({ jobs: [{ id: "3fa85f64-5717", name: "digest" }] }),
      "llm-stream-guard/audit.jsonl": line(1, {
        ...STUCK,
        outcome: "warned",
        session: "agent:main:cron:3fa85f64-5717",
      }),
    },
  });
  expect((await guard(["events"])).stdout).toMatch(/Warned .* \(the job "digest"\)\.$/);
  expect((await guard(["report"])).stdout).toMatch(/By job or chat.*\n +the job "digest" +0 +1 /);
});
