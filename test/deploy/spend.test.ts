import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { spendOf } from "../../src/layers/spend/amounts.ts";
import { addDays } from "../../src/layers/spend/days.ts";
import { writeLedger } from "../../src/layers/spend/ledger.ts";
import { failedJobs } from "../../src/store/kinds.ts";
import { newInstall } from "../support/install.ts";
import { startProvider } from "../support/provider.ts";
import { PRICE, rowOf, tokens } from "../support/spend.ts";

/** A zone in which it is now about noon, so that no test meets midnight. */
const offset = 12 - new Date().getUTCHours();
const userTimezone = `Etc/GMT${offset > 0 ? "-" : "+"}${Math.abs(offset)}`;
const today = new Date().toISOString().slice(0, 10);

function installWith({ config, settings = {}, files, ...options } = {}) {
  const stateFiles = {
    "openclaw.json": JSON.stringify({ ...config, agents: { defaults: { userTimezone, model: "local/m" } } }),
    "llm-stream-guard.json": JSON.stringify(settings),
    ...files,
  };
  return newInstall({ stateFiles, ...options });
}

test("spend shows the days as bars and then the heaviest, and report has it too", async () => {
  const install = installWith();
  const digest = { trigger: "cron", session: "agent:main:cron:j1", source: "cron:j1", job: "digest\u001b[2J" };
  const cached = rowOf(0, { ...digest, spend: spendOf(tokens({ input: 1000, cacheRead: 3000 }), 8) });
  const free = rowOf(0, { agent: "other", model: "local/m", spend: spendOf(tokens({ input: 5 }), undefined) });
  await writeLedger(install.state, `${today}.json`, { rows: [cached, free], merged: [] });
  await writeLedger(install.state, `${addDays(today, -1)}.json`, { rows: [rowOf(2)], merged: [] });
  const [page, json, report] = await Promise.all(
    [["spend"], ["spend", "--json", "--agent", "MAIN"], ["report"]].map((args) => install.guard(args)),
  );
  expect(page.stdout).toMatch(/ ▇{6} +\$2\.00 .*\n +today +▇{24} +\$8\.00 \+ unpriced/);
  expect(page.stdout).toMatch(/Heaviest jobs.*\n +digest\\u001b\[2J +\$8\.00 +1 +4\.0k +75%/);
  expect(page.stdout).toMatch(/Heaviest sessions.*\n +the main chat +\$2\.00/);
  expect(page.stdout).toMatch(/local\/m +unpriced/);
  expect(JSON.parse(json.stdout)).toMatchObject({ total: { usd: 10, requests: 2 }, byTrigger: { cron: { usd: 8 } } });
  expect(report.stdout).toMatch(/Spent since .*\$10\.00/);
});

test("a subscription's dollars are shown apart, and --json has them in usd as a limit does", async () => {
  const install = installWith();
  const rows = [rowOf(2), rowOf(0, { model: "openai/m", spend: spendOf(tokens({ input: 5 }), 3, true) })];
  await writeLedger(install.state, `${today}.json`, { rows, merged: [] });
  const [page, json, report] = await Promise.all(
    [["spend"], ["spend", "--json"], ["report", "--json"]].map((args) => install.guard(args)),
  );
  expect(page.stdout).toContain("Today: $2.00 + $3.00 by subscription");
  const expected = { total: { usd: 5, billedUsd: 2, subscriptionUsd: 3 }, byModel: { "openai/m": { usd: 3 } } };
  expect([JSON.parse(json.stdout), JSON.parse(report.stdout).spend]).toMatchObject([expected, expected]);
});

test("pause refuses an agent that the gateway doesn't have", async () => {
  const { exitCode, stderr } = await installWith().guard(["pause", "--agent", "mian"]);
  expect([exitCode, stderr]).toEqual([1, expect.stringMatching(/no agent mian.*It has: main/s)]);
});

test("without the plugin, resume and status name each job that the pause has disabled", async () => {
  const state = { lastStatus: "error", lastRunAtMs: 1000, lastDurationMs: 500 };
  const jobs = ["missed", "unrelated"].map((id) => ({ id, name: id, enabled: false, schedule: { kind: "at" }, state }));
  const install = installWith({ files: { "cron/jobs.json": JSON.stringify({ jobs }) } });
  await install.guard(["pause"]);
  failedJobs.write(install.state, "cron:missed", {
    source: "cron:missed",
    name: "missed",
    at: 1200,
    needsResume: false,
  });
  expect((await install.status()).spend).toMatchObject({ pauses: [{ kind: "owner" }], jobsToEnable: [] });
  expect((await install.guard(["resume"])).stdout.match(/openclaw .*/g)).toEqual(["openclaw cron enable missed"]);
  expect((await install.status()).warnings.map(({ next }) => next)).toContain("openclaw cron enable missed");
});

test.each([
  [{ usd: 5 }, undefined, 1],
  [{ usd: 5 }, PRICE, 0],
  [{ usd: 5, requests: 900 }, undefined, 0],
])("status on the limit %j for a model that costs %j", async (day, cost, problems) => {
  const config = { models: { providers: { local: { models: [{ id: "m", cost }] } } } };
  const status = await installWith({ config, settings: { spend: { day } } }).status();
  expect(status.problems.filter(({ text }) => /local\/m has no price.*spend\.day\.usd/.test(text))).toHaveLength(
    problems,
  );
});

test("a gateway imports the past once, and keeps its spend through a kill and a short process's exit", async ({
  onTestFinished,
}) => {
  const provider = await startProvider(() => ({ blocks: [{ text: "Hello." }] }));
  onTestFinished(provider.stop);
  const message = { role: "assistant", provider: "acme", model: "old", usage: { input: 7, cost: { total: 3 } } };
  const entry = { type: "message", timestamp: new Date(Date.now() - 86_400_000), message };
  const install = installWith({ isGuarded: true, files: { "agents/main/sessions/a.jsonl": JSON.stringify(entry) } });
  const init = { method: "POST", body: JSON.stringify({ model: "m", stream: true, messages: [] }) };
  const ask = `fetch("${provider.url}/v1/chat/completions", ${JSON.stringify(init)}).then((reply) => reply.text())`;
  const spent = async () => JSON.parse((await install.guard(["spend", "--json"])).stdout).byModel;

  const gateway = await install.start(["gateway"]);
  await gateway.run(ask);
  await sleep(2000);
  gateway.child.kill("SIGKILL");
  await expect.poll(spent, { timeout: 20_000 }).toMatchObject({ m: { tokens: 110 }, "acme/old": { usd: 3 } });

  const short = await install.start(["agent", "--local"]);
  short.run(`${ask}.then(() => process.exit(0))`);
  await short.ended;
  expect((await spent()).m.requests).toBe(2);
  expect(JSON.parse(fs.readFileSync(path.join(install.state, "llm-stream-guard/spend-meter.json"))).importTries).toBe(
    1,
  );
});
